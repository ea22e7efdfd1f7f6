"""Turns public data sets into photo sets: COCO panoptic labels with depth in millimetres."""
