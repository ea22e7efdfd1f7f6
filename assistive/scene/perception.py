"""From a frame and its segments to the scene. Geometry warns, and the network names."""

from collections.abc import Callable

from assistive.geometry.cloud import thinned_cloud
from assistive.geometry.corridor import Corridor, read_corridor
from assistive.geometry.ground import GroundTracker
from assistive.geometry.survey import Survey
from assistive.health import Health
from assistive.network.segmenter import Segments
from assistive.scene.hazards import hazards_of, things_of
from assistive.scene.motion import MotionEstimator
from assistive.scene.scene import Scene
from assistive.scene.surface import SurfaceReader
from assistive.scene.surroundings import Surroundings, merged
from assistive.scene.tracker import Tracker
from assistive.settings import Body

SEGMENTS_STALE_AFTER_S = 0.25


class Perception:
    def __init__(self, body: Body) -> None:
        self._body = body
        self._ground, self._motion, self._tracker = GroundTracker(), MotionEstimator(), Tracker()
        self._surface = SurfaceReader(body.corridor_width_m, body.range_m)
        self._survey: Survey | None = None
        self._corridor = Corridor([], False)

    def scene(self, health: Health, wait_for_segments: Callable[[], Segments | None]) -> Scene:
        """All that needs no segments is done first, while the network runs."""
        frame, t_s = health.frame, health.frame.t_s
        survey = self._read_depth(health)
        has_depth = self._survey is not None
        pose = self._ground.ground.pose if has_depth else self._ground.usual_pose
        motion = self._motion.update(frame, survey, pose, *self._tracker.closing_speeds_m_s(t_s))
        sightings = self._corridor.sightings if survey else []
        level_for_m = self._surface.level_for_m(self._survey) if self._survey else None

        segments = wait_for_segments()
        if segments and (t_s - segments.t_s > SEGMENTS_STALE_AFTER_S or health.mode == "none"):
            segments = None
        surroundings = Surroundings(segments, pose, frame.camera) if segments else None
        self._surface.update(t_s, segments, surroundings)
        if surroundings and (survey or not has_depth):
            things = [thing for thing in surroundings.things.values() if not (has_depth and thing.estimated)]
            sightings = merged([surroundings.named(sighting) for sighting in sightings], things)
            sightings += self._surface.road_sightings(t_s, estimated=not has_depth)
        self._tracker.update(t_s, sightings, survey, motion)

        return Scene(
            t_s, health.mode, health.told_lost, self._ground.ground if has_depth else None, motion,
            self._corridor.cannot_see, self._surface.surface,
            None if self._corridor.cannot_see else self._surface.free_path_deg(level_for_m),
            hazards_of(self._tracker.tracks, t_s, motion, self._body), things_of(self._tracker.tracks, t_s),
            tuple(surroundings.stuff()) if surroundings else (),
        )  # fmt: skip

    def _read_depth(self, health: Health) -> Survey | None:
        """The survey of a new depth picture. The last one is kept for as long as its stream is in use."""
        frame = health.frame
        if health.new_depth is None:
            if frame.depth is None:
                self._survey, self._corridor = None, Corridor([], False)
            return None
        cloud = thinned_cloud(health.new_depth.pixels, frame.camera)
        ground = self._ground.update(frame.t_s, cloud, frame.up, self._motion.motion.speed_m_s, self._tracker.edge_m())
        self._survey = Survey.of(cloud, ground)
        self._corridor = read_corridor(self._survey, self._body)
        return self._survey
