"""The class names that the product understands. A model carries its own list of them."""

STUFF = (
    "road", "sidewalk", "crosswalk", "floor", "terrain", "vegetation", "building",
    "wall", "door", "fence", "pole", "sky", "furniture", "other",
)  # fmt: skip
THINGS = ("person", "car", "bus", "truck", "bicycle", "motorcycle", "dog", "seat", "traffic_light")
CLASSES = STUFF + THINGS

GROUND = ("road", "sidewalk", "crosswalk", "floor", "terrain")
ROADWAY = ("road", "crosswalk")
VEHICLES = ("car", "bus", "truck", "bicycle", "motorcycle")
