# Everything that the wearable says. To translate it, change the words after each colon, keep the keys,
# and run `assistive voice`. Phrases are joined from these parts, the important one first.

# Things and stuff
obstacle: obstacle
person: person
people: people
car: car
bus: bus
truck: truck
bicycle: bicycle
motorcycle: motorbike
dog: dog
seat: seat
traffic_light: traffic light
vehicle: vehicle
pole: post
wall: wall
building: building
door: door
fence: fence
vegetation: bushes
furniture: furniture

# Ground
road: road
sidewalk: sidewalk
crosswalk: crosswalk
floor: floor
terrain: soft ground

# Hazards
overhead: overhead
drop: drop off
step_down: step down
step_up: step up
stairs_down: stairs down
stairs_up: stairs up
ground_ends: no ground

# Directions
left: left
ahead: ahead
right: right
clock_10: ten o'clock
clock_11: eleven o'clock
clock_12: twelve o'clock
clock_1: one o'clock
clock_2: two o'clock

# Distances
close: close
metres_1: one metre
metres_2: two metres
metres_3: three metres
metres_4: four metres
metres_5: five metres
feet_3: three feet
feet_6: six feet
feet_9: nine feet
feet_12: twelve feet
feet_15: fifteen feet
steps_2: two steps
steps_3: three steps
steps_4: four steps
steps_5: five steps
steps_6: six steps
far: far away
about: about

# States and faults
starting: starting
ready: ready
rgb_lost: no colour
depth_lost: no depth
colour_only: most hazards unseen
camera_lost: camera lost
rgb_back: colour restored
depth_back: depth restored
camera_back: camera restored
network_lost: recognition lost
network_back: recognition restored
earphones_lost: earphones lost
too_slow: running too slowly
too_hot: too hot
low_battery: low battery
engine_lost: using backup mode
recording_stopped: recording stopped
speed_back: speed restored
cool_again: cooled down
power_back: power restored
settings_ignored: settings ignored
cannot_see: cannot see ahead
ground_unknown: cannot see the ground

# Controls
nothing_seen: nothing recognised
nothing_to_repeat: nothing to repeat
louder: louder
quieter: quieter
loudest: maximum
quietest: lowest volume
style_obstacles: obstacles
style_beacon: beacon
style_soundscape: soundscape
hush_on: quiet for a minute
hush_off: sound is back
all_working: all working
not_saved: setting not saved

# The tutorial
lesson_starts: stand still to listen
lesson_welcome: Here are the sounds.
lesson_cane: Keep your cane or dog.
lesson_crossing: I cannot judge a crossing.
lesson_nearer: faster means nearer
lesson_alive: still working
lesson_fault: something has failed
lesson_recovered: working again
lesson_beacon: the free path
lesson_end: end of the lesson
