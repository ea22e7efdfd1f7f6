# The defaults. docs/settings.md explains each one.
body:
  height_m: 1.80
  head_room_m: 0.20
  corridor_width_m: 0.80
  range_m: 3.5
sound:
  style: obstacles
  volume: 7
  units: metres
  directions: sides
  mono: false
  verbosity: normal
