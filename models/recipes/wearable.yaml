# Sized for two CPU cores, on the model card's photos: assistive train models/recipes/wearable.yaml --data PHOTOS
network:
  kind: wearable
  teacher:
    backbone: facebook/dinov2-small
    detector: facebook/detr-resnet-50
    outliner: facebook/sam2.1-hiera-tiny
    epochs: 3
    quick: true
  crop_size: [288, 224]
  whole_frame_share: 0.12
  paste_share: 0.5
  refloor_share: 0.45
  simulated_paving_share: 3
input_size: [448, 352]

schedule:
  steps: 18000
  batch_size: 12
  learning_rate: 0.002
  warm_up_steps: 300
  max_gradient_norm: 5
  part_rates: {encoder: 0.07, fusions: 0.2}

# A public label means "one of these classes of ours". Classes before the bar are expected;
# classes after it are tolerated. `unlabelled` covers pixels with no label. `share` is how often
# training draws from the set, and `downward_share` how often it looks down at the ground in it.
sets:
  camvid:
    share: 13
    downward_share: 0.25
    labels:
      sky: sky
      building: building | door fence
      pole: pole
      road: road | crosswalk
      sidewalk: sidewalk | terrain
      tree: vegetation | terrain
      sign: pole | traffic_light
      fence: fence
      car: car | bus truck
      pedestrian: person
      bicyclist: person | bicycle motorcycle
    unlabelled: &outdoors >-
      road sidewalk crosswalk terrain vegetation building door fence pole sky other
      | person car bus truck bicycle motorcycle dog seat traffic_light
  labelmefacade:
    share: 16
    downward_share: 0.25
    paints_over_things: true
    labels:
      building: building | pole fence
      car: car | bus truck
      door: door
      pavement: sidewalk | pole
      road: road | crosswalk pole
      sky: sky | pole
      vegetation: vegetation terrain | pole
      window: building
    unlabelled: *outdoors
  stanford:
    share: 10
    downward_share: 0.25
    labels:
      sky: sky
      tree: vegetation
      paved_ground: road sidewalk | crosswalk terrain
      grass: terrain
      water: other
      building: building | door fence
      mountain: terrain vegetation
      foreground_object: other pole fence | person car bus truck bicycle motorcycle dog seat traffic_light
    unlabelled: *outdoors
  nyuv2:
    share: 25
    downward_share: 0.1
    focal_over_width: 0.811
    labels:
      wall: wall
      floor: floor
      floor mat: floor
      door: door
      person: person
      ceiling: other
      chair: seat
      sofa: seat
      cabinet: furniture
      bed: furniture
      table: furniture
      bookshelf: furniture
      counter: furniture
      desk: furniture
      shelves: furniture
      dresser: furniture
      night stand: furniture
      refridgerator: furniture
      otherfurniture: furniture | seat other
      window: wall | other
      picture: wall | other
      blinds: wall | other
      curtain: wall | other
      mirror: wall | other
      whiteboard: wall | other
      shower curtain: wall | other
      pillow: furniture seat | other
      otherstructure: other wall | door pole fence furniture
    other_labels: other furniture
    unlabelled: floor wall door furniture other seat | person
  coco:
    share: 25
    labels: &coco
      person: person
      car: car
      bus: bus
      truck: truck
      bicycle: bicycle
      motorcycle: motorcycle
      dog: dog
      chair: seat
      couch: seat
      bench: seat
      traffic light: traffic_light
      dining table: furniture other
      bed: furniture
      refrigerator: furniture
      potted plant: vegetation other
      backpack: person other
      handbag: person other
      tie: person
    other_labels: other
    all_things_labelled: true
    unlabelled: road sidewalk floor terrain vegetation building wall door fence pole sky furniture other | crosswalk
  coco_one_person:
    share: 28
    downward_share: 0.05
    labels: *coco
    other_labels: unlabelled
    unlabelled: >-
      road sidewalk floor terrain vegetation building wall door fence pole sky furniture other
      | crosswalk person car bus truck bicycle motorcycle dog seat traffic_light
  crossings:
    share: 6
    downward_share: 0.25
    paints_over_things: true
    labels:
      crosswalk: crosswalk | road
      green_light: traffic_light
      red_light: traffic_light
    unlabelled: *outdoors
  stairs:
    share: 1.2
    downward_share: 0.25
    # Model-labelled for the whole set: it shows footways and no roadway.
    unlabelled: sidewalk | building wall door fence pole vegetation sky other person
  low_pavement:
    share: 1
    downward_share: 0.25
    unlabelled: *outdoors
