"""What each pixel of a course truly shows, found by rendering the course again in flat colours."""

from copy import copy
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from footwise.camera import Camera
from footwise.pose import Pose
from footwise.records import SceneKind
from footwise_tools.simulator.courses import Course
from footwise_tools.simulator.renderer import Renderer
from footwise_tools.simulator.textures.faces import CLEAR, DrawOrder, Face, Image, Texture
from footwise_tools.simulator.world.plan import Ending, Ground, Plan, Scenery, Surface
from footwise_tools.simulator.world.streets import STEP_GOING_M

# Every channel of a colour is off or full, so a blended edge rounds to one of the colours beside it.
_OTHER, _FOOTWAY, _ROAD, _STAIRS_UP, _SOFT_GROUND, _FAR_SIDE, _PERSON, _STAIRS_DOWN = range(8)
_COLOURS = np.array([[255 * (code >> bit & 1) for bit in range(4)] for code in range(8)], np.uint8)
_KINDS = {
    _OTHER: (SceneKind.WALL, SceneKind.DOOR, SceneKind.VEHICLE, SceneKind.SKY, SceneKind.OTHER),
    _FOOTWAY: (SceneKind.FOOTWAY,),
    _ROAD: (SceneKind.ROAD, SceneKind.CROSSING),
    _STAIRS_UP: (SceneKind.STAIRS_UP,),
    _SOFT_GROUND: (SceneKind.SOFT_GROUND,),
    _FAR_SIDE: (SceneKind.FOOTWAY, SceneKind.SOFT_GROUND),  # beyond a road, the plan does not say which
    _PERSON: (SceneKind.PERSON,),
    _STAIRS_DOWN: (SceneKind.STAIRS_DOWN,),
}
_CLASS_SETS = np.array([sum(1 << kind for kind in _KINDS[code]) for code in range(8)])


class ClassRenderer:
    def __init__(self, course: Course, camera: Camera) -> None:
        painted = copy(course)
        painted.scenery = _in_flat_colours(course.scenery, course.plan)
        self._renderer = Renderer(painted, camera)

    def class_sets(self, pose: Pose, t_s: float = 0.0) -> NDArray[np.uint16]:
        """For each pixel, a bit for each SceneKind that it may be."""
        codes = (self._renderer.ideal(pose, t_s) > 127).dot([1, 2, 4])
        return np.asarray(_CLASS_SETS[codes], np.uint16)


def _in_flat_colours(scenery: Scenery, plan: Plan) -> Scenery:
    lower, no_shadow = scenery.lower_ground, Texture(np.full((2, 2, 4), CLEAR, np.uint8))
    # Ground at the foot of a drop is nowhere to walk, whatever it is made of.
    below = _ROAD if (plan.surfaces == Surface.ROAD).any() else _OTHER
    return replace(
        scenery,
        ground=_upper_ground(scenery, plan),
        lower_ground=lower and replace(lower, texture=_flat(lower.texture, below)),
        faces=tuple(
            replace(face, texture=_flat(face.texture, _code_of(face, plan))) for face in scenery.faces
        ),
        people=tuple(
            replace(
                person,
                strides=tuple(_flat(stride, _PERSON) for stride in person.strides),
                shadows=(no_shadow,) * len(person.shadows),
            )
            for person in scenery.people
        ),
    )


def _upper_ground(scenery: Scenery, plan: Plan) -> Ground:
    on_path = scenery.walkable.texture.level(0, 0)[..., 0] > 127
    codes = np.where(on_path, _FOOTWAY, _SOFT_GROUND)
    if plan.route.straight:
        surfaces = plan.surfaces[: len(codes)]
        _, islands = cv2.connectedComponents((surfaces != Surface.ROAD).view(np.uint8))
        codes[~np.isin(islands, islands[surfaces == Surface.PATH])] = _FAR_SIDE
        codes[surfaces == Surface.ROAD] = _ROAD
        codes[surfaces >= Surface.DROP] = _OTHER
    image = _COLOURS[codes]
    real = cv2.resize(scenery.ground.texture.level(0, 0), codes.shape[::-1], interpolation=cv2.INTER_NEAREST)
    image[real[..., 3] > 127] = CLEAR
    return replace(scenery.walkable, texture=Texture(image))


def _code_of(face: Face, plan: Plan) -> int:
    spans_the_path = np.allclose(face.across_m, (plan.width_m, 0, 0))
    if plan.ending in (Ending.STAIRS_UP, Ending.STAIRS_DOWN):
        stairs = _STAIRS_UP if plan.ending is Ending.STAIRS_UP else _STAIRS_DOWN
        return stairs if spans_the_path and np.linalg.norm(face.down_m) <= STEP_GOING_M + 1e-6 else _OTHER
    is_ramp = plan.ending is Ending.DROPPED_KERB and face.layer is DrawOrder.SUNKEN and spans_the_path
    return _FOOTWAY if is_ramp else _OTHER


def _flat(texture: Texture, code: int) -> Texture:
    transparency = texture.level(0, 0)[..., 3]
    image: Image = cv2.merge([(255 - transparency) & level for level in _COLOURS[code, :3]] + [transparency])
    return Texture(image)
