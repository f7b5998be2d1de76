"""The network's shape, written once for both the trainer and the ONNX writer."""

from typing import Protocol, TypeVar

Value = TypeVar("Value")

PATCH_PX = 4
STEM_CHANNELS = 24


class Layers(Protocol[Value]):
    def conv(self, name: str, x: Value, channels: int, size: int = 3, stride: int = 1) -> Value: ...
    def relu(self, x: Value) -> Value: ...
    def add(self, a: Value, b: Value) -> Value: ...
    def doubled(self, x: Value) -> Value: ...
    def unlike(self, x: Value, weights: Value) -> Value:
        """How far each cell lies from the weighted mean of the cells, channel by channel."""


def path_logits(net: Layers[Value], stem: Value, underfoot: Value, hint: Value) -> Value:
    """A U-Net from the stem's 40x32 cells down to 5x4 and back. Its four outputs are a cell's quarters."""

    def refined(name: str, x: Value, channels: int) -> Value:
        return net.relu(net.add(net.conv(name, x, channels), x))

    def halved(name: str, x: Value, channels: int) -> Value:
        return net.relu(net.conv(name, x, channels, stride=2))

    def merged(name: str, coarse: Value, fine: Value, channels: int) -> Value:
        wide = net.doubled(net.conv(f"{name}_coarse", coarse, channels, size=1))
        return net.relu(net.add(net.conv(f"{name}_fine", fine, channels, size=1), wide))

    at40 = refined("at40", net.relu(net.conv("squeeze", net.relu(stem), 16, size=1)), 16)
    at20 = refined("at20", halved("to20", at40, 32), 32)
    at20 = net.add(net.conv("unlike", net.unlike(at20, underfoot), 32, size=1), at20)
    at20 = net.relu(net.add(net.conv("hint", hint, 32, size=1), at20))
    at10 = refined("at10", halved("to10", at20, 48), 48)
    at5 = refined("at5_again", refined("at5", halved("to5", at10, 64), 64), 64)
    up10 = refined("up10", merged("from5", at5, at10, 48), 48)
    up20 = refined("up20", merged("from10", up10, at20, 24), 24)
    up40 = refined("up40", merged("from20", up20, at40, 16), 16)
    return net.conv("logits", up40, 4, size=1)
