"""A simulated sighted walker with a planted gaze rule, and the Pupil Cloud export of their walk.

Balls of two colours lie about the path. The walker only ever looks at one colour, and picks the ball that
lies nearest to where the head's turn leads the eyes.
"""

import json
from itertools import islice, pairwise

import cv2
import numpy as np

from footwise.attention.gaze import SATURATION_DPS
from footwise.camera import Camera
from footwise.projection import positions_of
from footwise_tools.common.movie import MovieWriter
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.gait import open_loop
from footwise_tools.simulator.renderer import Renderer

COLOURS = {"orange": (40, 120, 230), "blue": (220, 130, 50)}
NEON = Camera.from_hfov(640, 480, 103)
DEVICE = Camera.from_hfov(320, 240, 66)
LEAD_DEG = 25.0
START_NS = 1_700_000_000_000_000_000
_RADIUS_M = 0.09
_FIXATION_S = 0.4
_TRACKER_NOISE_DEG = 0.3


class Walk:
    def __init__(self, seed, seconds, fps=20):
        self.course, self.fps = Course("straight", seed), fps
        self._rng = np.random.default_rng(seed)
        self.poses = list(islice(open_loop(self.course, fps, swinging=True), round(seconds * fps)))
        count = round(5 * (1.5 * seconds + 12))
        self.balls = {
            colour: self._rng.uniform((-4, -_RADIUS_M, 0), (4, -_RADIUS_M, 1.5 * seconds + 12), (count, 3))
            for colour in COLOURS
        }

    def pictures(self, camera):
        renderer = Renderer(self.course, camera)
        for t_s, pose in self.poses:
            picture, drawn = renderer.ideal(pose, t_s).copy(), []
            for colour, balls in self.balls.items():
                depths_m = ((balls - pose.position_m()) @ pose.camera_to_world())[:, 2]
                pixels = self._pixels(balls, camera, pose)
                drawn += [
                    (depth, colour, pixel) for depth, pixel in zip(depths_m, pixels, strict=True) if depth > 1
                ]
            for depth_m, colour, pixel in sorted(drawn, key=lambda ball: -ball[0]):
                centre, radius = (
                    (16 * pixel).round().astype(int).tolist(),
                    round(16 * camera.fx_px * _RADIUS_M / depth_m),
                )
                cv2.circle(picture, centre, radius, COLOURS[colour], cv2.FILLED, cv2.LINE_AA, 4)
            yield t_s, picture

    def near_balls(self, colour, camera, pose):
        """The shares of the picture at which the balls within 7 m appear."""
        balls = self.balls[colour]
        shares = positions_of(balls[np.linalg.norm(balls - pose.position_m(), axis=1) < 7], camera, pose)
        return shares[((shares > 0.03) & (shares < 0.97)).all(axis=1)]

    def gaze(self, colour, camera):
        """Pixels for each frame."""
        balls, chosen_s, pixels = self.balls[colour], -np.inf, []
        for (t_s, pose), (_, coming) in pairwise([*self.poses, self.poses[-1]]):
            if t_s - chosen_s >= _FIXATION_S - 1e-6:
                lead_deg = LEAD_DEG * (coming.yaw_deg - pose.yaw_deg) * self.fps / SATURATION_DPS
                # The head turns on while the eyes hold the ball, so the lead is right at mid-fixation.
                lead_deg += (coming.yaw_deg - pose.yaw_deg) * self.fps * _FIXATION_S / 2
                plane = camera.to_plane(self._pixels(balls, camera, pose))
                target = balls[np.linalg.norm(plane - np.tan(np.radians([lead_deg, 6])), axis=1).argmin()]
                chosen_s, error_px = (
                    t_s,
                    self._rng.normal(0, camera.fx_px * np.radians(_TRACKER_NOISE_DEG), 2),
                )
            pixels.append(self._pixels(target, camera, pose)[0] + error_px)
        return np.array(pixels)

    def film(self, path, camera):
        with MovieWriter(path, self.fps) as movie:
            for t_s, picture in self.pictures(camera):
                movie.add(picture, t_s)

    @staticmethod
    def _pixels(points, camera, pose):
        return positions_of(points, camera, pose) * (camera.width_px, camera.height_px) - 0.5


def write_cloud_tables(folder, camera, frame_t_s, gaze_t_s, pixels, wearer="walker"):
    def stamps(t_s):
        return (START_NS + np.round(np.asarray(t_s) * 1e9).astype(np.int64)).tolist()

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "gaze.csv").open("w") as table:
        table.write(
            "section id,recording id,timestamp [ns],gaze x [px],gaze y [px],worn,fixation id,blink id\n"
        )
        table.writelines(
            f"s,r,{ns},{x:.3f},{y:.3f},1.0,,\n" for ns, (x, y) in zip(stamps(gaze_t_s), pixels, strict=True)
        )
    frames = "".join(f"s,r,{ns}\n" for ns in stamps(frame_t_s))
    (folder / "world_timestamps.csv").write_text("section id,recording id,timestamp [ns]\n" + frames)
    lens = {"camera_matrix": camera.matrix().tolist(), "distortion_coefficients": [[0] * 8]}
    (folder / "scene_camera.json").write_text(json.dumps(lens))
    (folder / "info.json").write_text(json.dumps({"wearer_name": wearer}))


def export(folder, walk, pixels, wearer, video=None):
    """With `video`, an earlier export's film is used again."""
    t_s = [t_s for t_s, _ in walk.poses]
    write_cloud_tables(folder, NEON, t_s, t_s, pixels, wearer)
    if video:
        (folder / "scene.mp4").symlink_to(video)
    else:
        walk.film(folder / "scene.mp4", NEON)


def preference(model, walk, colour):
    """How often a ball of this colour outranks one of the other, through the device's lens. Chance is 0.5."""
    (other,), wins = COLOURS.keys() - {colour}, []
    for (_, pose), (_, picture) in zip(walk.poses, walk.pictures(DEVICE), strict=True):
        priority = cv2.resize(model.maps(picture).priority, (DEVICE.width_px, DEVICE.height_px))
        wanted, decoys = (
            priority[tuple((walk.near_balls(name, DEVICE, pose) * priority.shape[::-1]).astype(int).T[::-1])]
            for name in (colour, other)
        )
        wins += (wanted[:, None] > decoys).ravel().tolist()
    return float(np.mean(wins))
