# The wearable network on SANPO, which is CC BY. The teacher tells apart what one label covers, such as vehicles.
network:
  kind: wearable
  teacher: {backbone: facebook/dinov2-small, detector: facebook/detr-resnet-50, epochs: 2}
input_size: [448, 352]

schedule:
  steps: 100000
  batch_size: 32
  learning_rate: 0.002
  warm_up_steps: 1500
  max_gradient_norm: 5
  part_rates: {encoder: 0.03, fusions: 0.15}
  save_every_steps: 1000

sets:
  sanpo:
    depth_scale_m: 0.001
    labels:
      curb: sidewalk
      paved trail: sidewalk
      stairs: sidewalk
      other walkable surface: sidewalk floor terrain
      guard rail/road barrier: fence
      hand rail: fence
      wall/fence: wall fence
      opening-door: door
      opening-gate: door fence
      pedestrian: person
      rider: person | bicycle motorcycle
      animal: dog
      vehicle: car bus truck bicycle motorcycle
      traffic sign: pole
      tree: vegetation
      obstacle: other | seat
    other_labels: other
