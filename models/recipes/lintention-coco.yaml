# The Panoptic Lintention Net on COCO, on its paper's schedule. The other four branches had half the steps.
network: {kind: lintention_net, branch: lintention}
input_size: [1056, 800]
classes: data

schedule:
  steps: 540000
  batch_size: 4
  optimiser: sgd
  learning_rate: 0.01
  weight_decay: 0.0001
  warm_up_steps: 1000
  policy: drops
  drops_at_steps: [360000, 480000]
  save_every_steps: 5000

sets:
  coco_panoptic: {}
