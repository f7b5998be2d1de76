import cv2
import numpy as np

from footwise.camera import Camera
from footwise.capture.images import list_images, read_image
from footwise.motion.geometry import rotation_vector_rad
from footwise.resize import to_working_size
from tests.edge.motion.footage import run


def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def test_rotation_between_head_worn_frames_matches_the_tracked_poses(real_data):
    folder = real_data / "poses" / "hololens"
    pictures = [grey(to_working_size(read_image(path))) for path in list_images(folder / "frames")[:150]]
    rotations = np.loadtxt(folder / "poses.txt").reshape(-1, 4, 4)[:150, :3, :3]
    true_deg = np.degrees(
        [rotation_vector_rad(turn) for turn in rotations[:-1].transpose(0, 2, 1) @ rotations[1:]]
    )
    results = run(
        [(index / 10, picture) for index, picture in enumerate(pictures)],
        Camera.from_hfov(540, 360, 57.2).at_working_size(),
    )
    measured_deg = np.array([(motion.pitch_dps, motion.yaw_dps) for motion in results[1:]], float) / 10
    errors_deg = np.linalg.norm(measured_deg - true_deg[:, :2], axis=1)
    assert np.isfinite(errors_deg).mean() >= 0.95
    assert (np.nanpercentile(errors_deg, [50, 90]) < (0.25, 1.0)).all()
