"""The layers in NumPy, with their gradients, so that training needs no deep-learning framework.

Arrays are (sample, row, column, channel).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

Array = NDArray[np.float32]


@dataclass(slots=True)
class Node:
    value: Array
    learns: bool = True
    gradient: Array | None = None

    def receive(self, gradient: Array) -> None:
        self.gradient = gradient if self.gradient is None else self.gradient + gradient


class Tape:
    """Runs layers forwards and remembers how to run them backwards. A missing weight is drawn from `rng`."""

    def __init__(self, weights: dict[str, Node], rng: np.random.Generator) -> None:
        self._weights, self._rng = weights, rng
        self._steps: list[tuple[Node, Callable[[Array], None]]] = []

    def backward(self, output: Node, gradient: Array) -> None:
        output.receive(gradient)
        while self._steps:
            node, step = self._steps.pop()
            if node.gradient is not None:
                step(node.gradient)

    def conv(self, name: str, x: Node, channels: int, size: int = 3, stride: int = 1) -> Node:
        samples, rows, columns, depth = x.value.shape
        if name not in self._weights:
            drawn = self._rng.normal(0, (size * size * depth) ** -0.5, (size, size, depth, channels))
            self._weights[name] = Node(drawn.astype(np.float32))
            self._weights[f"{name}_bias"] = Node(np.zeros(channels, np.float32))
        kernel, bias = self._weights[name], self._weights[f"{name}_bias"]
        matrix = kernel.value.reshape(-1, channels)
        windows = _windows(x.value, size, stride)
        result = windows @ matrix
        result += bias.value

        def step(gradient: Array) -> None:
            flat = gradient.reshape(-1, channels)
            bias.receive(np.ones(len(flat), np.float32) @ flat)
            kernel.receive((windows.T @ flat).reshape(kernel.value.shape))
            if not x.learns:
                return
            if stride == 1:
                turned = kernel.value[::-1, ::-1].swapaxes(2, 3).reshape(-1, depth)
                x.receive((_windows(gradient, size, 1) @ turned).reshape(x.value.shape))
                return
            spread = (flat @ matrix.T).reshape(*gradient.shape[:3], size, size, depth)
            padded = np.zeros((samples, rows + 2, columns + 2, depth), gradient.dtype)
            for top, left in np.ndindex(size, size):
                padded[:, top : top + rows : stride, left : left + columns : stride] += spread[
                    ..., top, left, :
                ]
            x.receive(padded[:, 1:-1, 1:-1])

        return self._record(result.reshape(samples, rows // stride, columns // stride, channels), step)

    def relu(self, x: Node) -> Node:
        passed = x.value > 0
        return self._record(x.value * passed, lambda gradient: x.receive(gradient * passed))

    def add(self, a: Node, b: Node) -> Node:
        def step(gradient: Array) -> None:
            a.receive(gradient)
            b.receive(gradient)

        return self._record(a.value + b.value, step)

    def doubled(self, x: Node) -> Node:
        def step(gradient: Array) -> None:
            rows = gradient[:, ::2] + gradient[:, 1::2]
            x.receive(rows[:, :, ::2] + rows[:, :, 1::2])

        return self._record(x.value.repeat(2, axis=2).repeat(2, axis=1), step)

    def unlike(self, x: Node, weights: Node) -> Node:
        difference = x.value - (x.value * weights.value).sum(axis=(1, 2), keepdims=True)

        def step(gradient: Array) -> None:
            signed = gradient * np.sign(difference)
            x.receive(signed - weights.value * signed.sum(axis=(1, 2), keepdims=True))

        return self._record(np.abs(difference), step)

    def _record(self, value: Array, step: Callable[[Array], None]) -> Node:
        node = Node(value)
        self._steps.append((node, step))
        return node


def _windows(x: Array, size: int, stride: int) -> Array:
    """One row for each place of the kernel, which is 1x1 or a zero-padded 3x3."""
    samples, rows, columns, depth = x.shape
    if size == 1:
        return x.reshape(-1, depth)
    padded = np.zeros((samples, rows + 2, columns + 2, depth), x.dtype)
    padded[:, 1:-1, 1:-1] = x
    sample, row, column, channel = padded.strides
    shape = (samples, rows // stride, columns // stride, size, size * depth)
    return as_strided(padded, shape, (sample, row * stride, column * stride, row, channel)).reshape(
        -1, size * size * depth
    )
