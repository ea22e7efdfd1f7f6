# The double encoder on ScanNet, on its paper's schedule. For Hypersim, change the set's name.
# The paper's model for missing streams has drop_share 0.5, batch_size 4 and learning_rate 0.001.
network: {kind: double_encoder, fusion: residual_excite, drop_share: 0}
input_size: [640, 480]
classes: data

schedule:
  epochs: 200
  batch_size: 32
  learning_rate: 0.004
  weight_decay: 0.01
  policy: one_cycle
  save_every_steps: 1000

sets:
  scannet: {depth_scale_m: 0.001}
