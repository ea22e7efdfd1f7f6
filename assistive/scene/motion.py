"""The wearer's own speed and turning, from whichever evidence the street offers."""

import math
from dataclasses import dataclass

from assistive.frame import Frame
from assistive.geometry.pose import Pose
from assistive.geometry.survey import Survey
from assistive.scene.flow import GroundFlow
from assistive.scene.recent import Recent
from assistive.scene.scan import ScanMatcher

WALKING_M_S = 0.4
USUAL_SPEED_M_S = 1.2
FASTEST_M_S = 2.5
SWAY_RAD_S = 0.35
GAIT_BOB_M, GAIT_ROCK_DEG = 0.014, 1.1
KEEP_SPEED_S = 2.5


@dataclass(frozen=True)
class Motion:
    speed_m_s: float = 0.0
    turn_rad_s: float = 0.0  # Positive to the right.
    # False when the speed is only carried over or assumed.
    measured: bool = False

    @property
    def walking(self) -> bool:
        return self.speed_m_s > WALKING_M_S

    @property
    def turning(self) -> bool:
        return abs(self.turn_rad_s) > SWAY_RAD_S


class MotionEstimator:
    def __init__(self) -> None:
        self.motion = Motion()
        self._flow, self._scan = GroundFlow(), ScanMatcher()
        self._flow_speeds, self._scan_speeds, self._turns = Recent(0.5), Recent(0.65), Recent(0.25)
        self._heights_m, self._pitches_deg, self._rolls_deg = Recent(0.6), Recent(0.6), Recent(0.6)
        self._pace_m_s = USUAL_SPEED_M_S
        self._flow_has_moved = False
        self._gait_seen_s, self._evidence_s = 0.0, -math.inf

    def update(
        self,
        frame: Frame,
        survey: Survey | None,
        pose: Pose,
        edge_closing_m_s: float | None,
        thing_closing_m_s: float | None,
    ) -> Motion:
        """An edge never moves, so its closing speed is the wearer's. A thing's only suggests their pace."""
        t_s = frame.t_s
        flow = self._flow.measure(frame.rgb, frame.camera.color, pose) if frame.rgb else None
        if flow:
            self._flow_speeds.add(t_s, flow.speed_m_s)
            self._turns.add(t_s, flow.turn_rad_s)
        if survey and (scan := self._scan.measure(t_s, survey)):
            if not math.isnan(scan.speed_m_s):
                self._scan_speeds.add(t_s, scan.speed_m_s)
            if not self._flow_speeds.values(t_s):
                self._turns.add(t_s, scan.turn_rad_s)
        if survey and survey.ground.state == "seen":
            self._heights_m.add(t_s, pose.height_m - survey.ground.offset_m)
            self._pitches_deg.add(t_s, pose.pitch_deg)
            self._rolls_deg.add(t_s, pose.roll_deg)

        speed_m_s = self._speed_m_s(t_s, edge_closing_m_s)
        speed_m_s = thing_closing_m_s if speed_m_s is None else speed_m_s
        measured = speed_m_s is not None
        if speed_m_s is None:
            speed_m_s = self.motion.speed_m_s if t_s - self._evidence_s < KEEP_SPEED_S else 0.0
        else:
            self._evidence_s = t_s
        self.motion = Motion(min(max(speed_m_s, 0), FASTEST_M_S), self._turns.mean(t_s) or 0.0, measured)
        if thing_closing_m_s or self.motion.speed_m_s > 0.7:
            self._pace_m_s += 0.1 * ((thing_closing_m_s or self.motion.speed_m_s) - self._pace_m_s)
        return self.motion

    def _speed_m_s(self, t_s: float, edge_closing_m_s: float | None) -> float | None:
        heights_m = self._heights_m.values(t_s)
        bob_known = len(heights_m) >= 5
        # A small bob could be noise, unless the camera also rocks.
        rocking = bob_known and max(self._pitches_deg.spread(t_s), self._rolls_deg.spread(t_s)) > GAIT_ROCK_DEG
        bobbing = bob_known and self._heights_m.spread(t_s) > GAIT_BOB_M * (1 if rocking else 2.4)
        if bobbing:
            self._gait_seen_s += 0.6 / len(heights_m)
        flow_m_s, scan_m_s = self._flow_speeds.mean(t_s, 4), self._scan_speeds.mean(t_s, 2)
        self._flow_has_moved |= flow_m_s is not None and flow_m_s > WALKING_M_S
        if edge_closing_m_s is not None:
            return edge_closing_m_s
        if flow_m_s is not None and self._flow_has_moved:
            return flow_m_s
        # Someone who keeps pace ahead looks like a standstill from above; the bob of walking does not.
        if scan_m_s is not None and (scan_m_s > WALKING_M_S or not bobbing):
            return scan_m_s
        if bobbing:
            return self._pace_m_s
        return 0.0 if bob_known and self._gait_seen_s > 1 else flow_m_s
