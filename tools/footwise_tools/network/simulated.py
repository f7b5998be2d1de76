"""The simulator's labelled frames, as samples to learn from."""

from footwise_tools.network.samples import Sample
from footwise_tools.simulator.labelled import labelled_frames


def simulated_samples(count: int, seed: int) -> list[Sample]:
    return [
        Sample.of(frame.picture, frame.class_sets, frame.camera, frame.pose.camera_to_world()[1])
        for frame in labelled_frames(count, seed)
    ]
