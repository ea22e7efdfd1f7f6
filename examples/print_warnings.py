"""Prints what the wearer would be told on a recording: python examples/print_warnings.py INPUT"""

import sys

from assistive.api import new_guide, open_recording

guide = new_guide()
for frame in open_recording(sys.argv[1]).frames():
    step = guide.step(frame)
    for cue in step.cues:
        if cue.text:
            hazards = [f"{hazard.kind} at {hazard.distance_m:.1f} m" for hazard in step.scene.hazards]
            print(f"{frame.t_s:.2f} s: {cue.text!r}", *hazards, sep="; ")
