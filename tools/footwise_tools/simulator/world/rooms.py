"""Corridors with a corner or with doors."""

from itertools import pairwise

from footwise_tools.simulator.textures import materials, props
from footwise_tools.simulator.textures.faces import DrawOrder
from footwise_tools.simulator.world import streets
from footwise_tools.simulator.world.plan import Ending, Surface
from footwise_tools.simulator.world.route import Route
from footwise_tools.simulator.world.site import BuildingSite

_HEIGHT_M = 2.6
_DOOR_WIDTH_M, _WALL_DEPTH_M = 0.9, 0.2
_PLASTER = ((180, 192, 198), (186, 188, 184))


def corner(site: BuildingSite) -> None:
    """A corridor that turns at a right angle. The way to walk keeps to an arc round the inner corner."""
    rng, side, half_m = site.rng, site.side, site.width_m / 2
    (start_m, end_m), turn_m = site.whole_m, site.length_m * rng.uniform(0.4, 0.6)
    site.route, site.sunny, site.indoors = Route([(turn_m, half_m, 90.0 * side)]), False, True
    site.verge = materials.floor_tiles(rng)
    site.lay(site.verge, site.whole_m, site.path_m, Surface.PATH)
    colour, far_x_m, far_z_m = (
        materials.pick(rng, _PLASTER, 0.04),
        side * (end_m - turn_m),
        turn_m + 2 * half_m,
    )
    inner = [(side * half_m, start_m), (side * half_m, turn_m), (far_x_m, turn_m)]
    outer = [inner[-1], (far_x_m, far_z_m), (-side * half_m, far_z_m), (-side * half_m, start_m), inner[0]]
    # The inner walls can hide the outer ones, but never the other way round.
    for corners_m, layer in ((outer, DrawOrder.TREES), (inner, DrawOrder.NEAR_SCENERY)):
        for (x_m, z_m), (end_x_m, end_z_m) in pairwise(corners_m[::-side]):
            across_m, light = (end_x_m - x_m, 0.0, end_z_m - z_m), rng.uniform(0.8, 1.0)
            image = props.corridor_wall(rng, abs(sum(across_m)), _HEIGHT_M, [part * light for part in colour])
            site.add_face(image, (x_m, -_HEIGHT_M, z_m), across_m, (0, _HEIGHT_M, 0), layer)
    for corner_m, along_m, across_m in (
        ((half_m, -_HEIGHT_M, start_m), (0, 0, far_z_m - start_m), (-2 * half_m, 0, 0)),
        (
            (min(side * half_m, far_x_m), -_HEIGHT_M, turn_m),
            (abs(far_x_m) - half_m, 0, 0),
            (0, 0, 2 * half_m),
        ),
    ):
        site.add_face(props.ceiling(rng, sum(along_m)), corner_m, along_m, across_m, DrawOrder.FAR_SCENERY)


def doors(site: BuildingSite) -> None:
    """A corridor with an open doorway half way along it, and a closed door at its end."""
    site.width_m = round(site.rng.uniform(1.6, 2.6), 1)
    streets.corridor(site)
    doorway_m = site.length_m * site.rng.uniform(0.4, 0.6)
    for side in (-1, 1):
        jamb_m = site.beside(side, (_DOOR_WIDTH_M - site.width_m) / 2, 0)
        site.lay(site.verge, (doorway_m, doorway_m + _WALL_DEPTH_M), jamb_m, Surface.VERGE)
    site.lay(site.verge, (site.length_m, site.whole_m[1]), site.path_m, Surface.VERGE)
    site.ending = Ending.WALL
    for along_m, is_open in ((doorway_m, True), (site.length_m, False)):
        colour = materials.pick(site.rng, _PLASTER, 0.04)
        image = props.wall_with_door(site.rng, (site.width_m, _HEIGHT_M), _DOOR_WIDTH_M, colour, is_open)
        start, end = ((along_m, across_m) for across_m in site.path_m)
        site.stand(image, start, end, (0, _HEIGHT_M), DrawOrder.OBJECTS)
