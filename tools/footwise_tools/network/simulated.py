"""The simulator's labelled frames, as samples to learn from."""

from footwise_tools.network.samples import Sample, horizon_in
from footwise_tools.simulator.labelled import labelled_frames


def simulated_samples(count: int, seed: int) -> list[Sample]:
    return [
        Sample.of(frame.picture, frame.class_sets, horizon_in(frame.camera, frame.pose.camera_to_world()))
        for frame in labelled_frames(count, seed)
    ]
