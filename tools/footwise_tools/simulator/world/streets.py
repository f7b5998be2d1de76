"""The parts that courses are made of: places, things in the way, and endings."""

import numpy as np

from footwise_tools.simulator.textures import materials, props
from footwise_tools.simulator.textures.faces import DrawOrder, Image, Texture
from footwise_tools.simulator.world.plan import FIRST_M, HALF_SPAN_M, Ending, Obstacle, Surface
from footwise_tools.simulator.world.site import BuildingSite, Span

KERB_HEIGHT_M = 0.12
KERB_WIDTH_M = 0.15
ROAD_WIDTH_M = 6.5
PLATFORM_HEIGHT_M = 0.9
STEP_RISE_M = 0.16
STEP_GOING_M = 0.3
STEPS = 8
EVERYWHERE_M = (-HALF_SPAN_M, HALF_SPAN_M)


def plant_trees(site: BuildingSite, side: int, nearest_m: float, count: int = 4) -> None:
    picture = Texture(props.tree(site.rng))
    for along_m in site.rng.uniform(0, site.length_m, count):
        across_m, height_m = (
            site.beside(side, nearest_m + site.rng.uniform(0, 2.5), 0)[0],
            site.rng.uniform(5, 7),
        )
        site.stand_round(picture, (along_m, across_m), height_m * 0.8, height_m, DrawOrder.TREES)


def boundary(site: BuildingSite, side: int, along: Span, gap_m: float) -> None:
    """A hedge, wall or fence beside the path."""
    length_m, height_m = along[1] - along[0], site.rng.uniform(0.8, 1.8)
    image = (props.hedge if site.rng.random() < 0.5 else props.wall)(site.rng, length_m, height_m)
    across_m = site.beside(side, gap_m, 0)[0]
    site.stand(image, (along[0], across_m), (along[1], across_m), (0, height_m), DrawOrder.NEAR_SCENERY)


def park(site: BuildingSite, trees_from_m: float = 2.0) -> None:
    """A path through grass, with or without edging stones."""
    if site.rng.random() < 0.5:
        edged = (site.path_m[0] - 0.075, site.path_m[1] + 0.075)
        site.lay(materials.kerb_stones(site.rng), site.whole_m, edged, None)
    site.lay(site.paving, site.whole_m, site.path_m, Surface.PATH)
    for side in (-1, 1):
        plant_trees(site, side, trees_from_m, 3)


def street(site: BuildingSite, tarmac: Image | None = None, gates_m: tuple[Span, ...] = ()) -> None:
    """A pavement with a kerb and a road on one side, and gardens with gaps at `gates_m` on the other."""
    rng, side, whole = site.rng, site.side, site.whole_m
    stones, far_m = materials.kerb_stones(rng), ROAD_WIDTH_M
    site.lower_depth_m = KERB_HEIGHT_M
    site.lay(site.paving, whole, site.path_m, Surface.PATH)
    site.lay(stones, whole, site.beside(side, -KERB_WIDTH_M, 0), None)
    site.lay(site.paving, whole, site.beside(side, far_m, HALF_SPAN_M), Surface.VERGE)
    site.lay(stones, whole, site.beside(side, far_m, far_m + KERB_WIDTH_M), None)
    tarmac = materials.asphalt(rng) if tarmac is None else tarmac
    site.lay(tarmac, whole, site.beside(side, 0, far_m), Surface.ROAD, sunk=True)
    white = materials.paint(rng)
    for along_m in np.arange(FIRST_M, whole[1], 6):
        site.lay(white, (along_m, along_m + 2), site.beside(side, far_m / 2, far_m / 2 + 0.1), None)
    for across_m, facing in zip(site.beside(side, 0, far_m), (-side, side), strict=True):
        start, end = [(along_m, across_m) for along_m in whole][::-facing]
        face = props.stone(rng, whole[1] - whole[0], KERB_HEIGHT_M, 0.75)
        site.stand(face, start, end, (-KERB_HEIGHT_M, 0), DrawOrder.SUNKEN, one_sided=True)
    for along_m in rng.uniform(8, 22) + np.arange(rng.integers(0, 3)) * rng.uniform(8, 20):
        across, heights_m = site.beside(side, far_m - 1.9, far_m - 0.2), (-KERB_HEIGHT_M, 1.4)
        site.stand_box(props.car_sides(rng), (along_m, along_m + 4), across, heights_m)
    gap_m = float(rng.choice([0.0, 0.0, 0.6, 1.5]))
    ends_m = [whole[0], *(end for gate in gates_m for end in gate), whole[1]]
    for along in zip(ends_m[::2], ends_m[1::2], strict=True):
        boundary(site, -side, along, gap_m)
    plant_trees(site, -side, gap_m + 1.5)


def corridor(site: BuildingSite) -> None:
    rng, (start_m, end_m), height_m = site.rng, site.whole_m, 2.6
    site.sunny = False
    site.verge = materials.floor_tiles(rng)
    site.lay(site.verge, site.whole_m, site.path_m, Surface.PATH)
    colour, (left_m, right_m) = materials.pick(rng, ((180, 192, 198), (186, 188, 184)), 0.04), site.path_m
    for start, end, light in (
        ((start_m, left_m), (end_m, left_m), 1.0),
        ((start_m, right_m), (end_m, right_m), 0.9),
        ((end_m - 1, left_m), (end_m - 1, right_m), 0.8),
        ((start_m, left_m), (start_m, right_m), 0.8),
    ):
        length_m = abs(end[0] - start[0] + end[1] - start[1])
        image = props.corridor_wall(rng, length_m, height_m, [value * light for value in colour])
        site.stand(image, start, end, (0, height_m), DrawOrder.NEAR_SCENERY)
    corner, along = (left_m, -height_m, start_m), (0, 0, end_m - start_m)
    site.add_face(props.ceiling(rng, end_m - start_m), corner, along, (site.width_m, 0, 0), DrawOrder.TREES)
    site.indoors = True


def platform(site: BuildingSite) -> None:
    """A railway platform, with the track along one side and across its end."""
    rng, side, along = site.rng, site.side, (FIRST_M, site.length_m)
    site.ending, site.lower_depth_m = Ending.PLATFORM_EDGE, PLATFORM_HEIGHT_M
    ballast, rail = materials.gravel(rng), materials.paint(rng, (150, 150, 156))
    sleeper, white = materials.paint(rng, (104, 112, 120)), materials.paint(rng)
    site.lay(site.paving, along, site.path_m, Surface.PATH)
    site.lay(materials.tactile(rng), along, site.beside(side, -0.8, -0.4), None)
    site.lay(white, along, site.beside(side, -0.1, 0), None)
    site.lay(white, (site.length_m - 0.1, site.length_m), site.path_m, None)
    site.lay(ballast, site.whole_m, site.beside(side, 0, HALF_SPAN_M), Surface.DROP, sunk=True)
    site.lay(ballast, (site.length_m, site.whole_m[1]), EVERYWHERE_M, Surface.DROP, sunk=True)
    for along_m in np.arange(*site.whole_m, 0.65):
        site.lay(sleeper, (along_m, along_m + 0.25), site.beside(side, 0.3, 2.7), None)
    for out_m in (0.75, 2.2):
        site.lay(rail, site.whole_m, site.beside(side, out_m, out_m + 0.07), None)
    boundary(site, -side, along, 0.0)


def add_post(site: BuildingSite, name: str, along_m: float, across_m: float) -> None:
    """A "pole" or a "bollard"."""
    rng = site.rng
    width_m, height_m = (rng.uniform(0.08, 0.2), 3.5) if name == "pole" else (rng.uniform(0.12, 0.22), 0.9)
    site.stand_round(
        Texture(props.post(rng, width_m, height_m)), (along_m, across_m), width_m, height_m, DrawOrder.OBJECTS
    )
    site.add_obstacle(Obstacle(name, along_m, across_m, width_m / 2, width_m / 2, height_m))


def add_obstacle(site: BuildingSite, name: str, along_m: float, side: int) -> None:
    """Something that a walker on the centre line would hit, with more room to pass away from `side`."""
    rng, colour = site.rng, materials.pick(site.rng, props.PAINTS)
    inner_m = side * rng.uniform(0.0, 0.15)
    if name in ("pole", "bollard"):
        add_post(site, name, along_m, inner_m)
    elif name == "bin":
        sides = [props.panel(rng, 0.55, height_m, colour) for height_m in (1.0, 1.0, 0.55)]
        site.stand_box(sides, (along_m - 0.275, along_m + 0.275), (inner_m, inner_m + side * 0.55), (0, 1.0))
        site.add_obstacle(Obstacle(name, along_m, inner_m + side * 0.275, 0.275, 0.275, 1.0))
    elif name == "person":
        site.add_person(Obstacle(name, along_m, inner_m + side * 0.2, 0.25, 0.15, rng.uniform(1.6, 1.85)))
    else:  # a sign that juts out at head height, from a post beside the path
        outer_m, heights_m = site.beside(side, 0.1, 0)[0], (1.35, 1.85)
        left_m, right_m = sorted((inner_m, outer_m))
        board = props.panel(rng, right_m - left_m, 0.5, colour)
        site.stand(board, (along_m, left_m), (along_m, right_m), heights_m, DrawOrder.OBJECTS)
        site.stand_round(
            Texture(props.post(rng, 0.08, 1.9)), (along_m, outer_m), 0.08, 1.9, DrawOrder.OBJECTS
        )
        half_m = (right_m - left_m) / 2
        site.add_obstacle(Obstacle(name, along_m, left_m + half_m, half_m, 0.03, heights_m[1], heights_m[0]))


def end_at_wall(site: BuildingSite) -> None:
    site.ending = Ending.WALL
    site.lay(site.verge, (site.length_m, site.whole_m[1]), EVERYWHERE_M, Surface.VERGE)
    height_m = site.rng.uniform(1.8, 2.6)
    image = props.wall(site.rng, 2 * HALF_SPAN_M, height_m)
    start, end = ((site.length_m, across_m) for across_m in EVERYWHERE_M)
    site.stand(image, start, end, (0, height_m), DrawOrder.NEAR_SCENERY)


def end_at_road(site: BuildingSite, ending: Ending) -> None:
    """A road across the path, beyond a full kerb, a ramp with tactile paving, or a flush kerb."""
    rng, near_m, far_m = site.rng, site.length_m, site.length_m + ROAD_WIDTH_M
    stones, stepped = materials.kerb_stones(rng).transpose(1, 0, 2), ending is not Ending.FLUSH_KERB
    site.ending, site.lower_depth_m = ending, KERB_HEIGHT_M * stepped
    site.lay(site.paving, (far_m, far_m + 2), EVERYWHERE_M, Surface.VERGE)
    site.lay(stones, (near_m - KERB_WIDTH_M, far_m + KERB_WIDTH_M), EVERYWHERE_M, None)
    site.lay(materials.asphalt(rng), (near_m, far_m), EVERYWHERE_M, Surface.ROAD, sunk=stepped)
    white = materials.paint(rng)
    if stepped:
        face = props.stone(rng, 2 * HALF_SPAN_M, KERB_HEIGHT_M, 0.75)
        site.stand(face, (far_m, -HALF_SPAN_M), (far_m, HALF_SPAN_M), (-KERB_HEIGHT_M, 0), DrawOrder.SUNKEN)
    if ending is not Ending.DROPPED_KERB:
        for across_m in np.arange(-HALF_SPAN_M, HALF_SPAN_M, 5):
            site.lay(white, (near_m + 3.2, near_m + 3.3), (across_m, across_m + 2), None)
        return
    for along_m in np.arange(near_m + 0.6, far_m - 0.5, 1.0):
        site.lay(white, (along_m, along_m + 0.5), (-1.5, 1.5), None)
    ramp_m, blisters = 1.5, materials.tactile(rng)
    site.lay(blisters, (near_m - ramp_m, near_m), site.path_m, Surface.PATH, sunk=True)
    columns = round(site.width_m * materials.TEXELS_PER_M)
    ramp = np.vstack([stones[:12, :columns], blisters[:108, :columns]])
    corner, down = (site.path_m[0], KERB_HEIGHT_M, near_m), (0, -KERB_HEIGHT_M, -ramp_m)
    site.add_face(ramp, corner, (site.width_m, 0, 0), down, DrawOrder.SUNKEN)


def end_at_stairs(site: BuildingSite, ending: Ending) -> None:
    """A flight as wide as the path, up or down a terrace."""
    rng, top_m, (left_m, right_m) = site.rng, site.length_m, site.path_m
    rising, flight_m = ending is Ending.STAIRS_UP, STEPS * STEP_RISE_M
    site.ending, site.lower_depth_m = ending, 0.0 if rising else flight_m
    beyond, layer = (top_m, site.whole_m[1]), DrawOrder.OBJECTS if rising else DrawOrder.SUNKEN
    site.lay(site.verge, beyond, EVERYWHERE_M, Surface.RISE if rising else Surface.DROP, sunk=not rising)
    site.lay(site.paving, beyond, site.path_m, None)
    if not rising:
        site.lay(
            materials.kerb_stones(rng).transpose(1, 0, 2), (top_m - STEP_GOING_M, top_m), site.path_m, None
        )
    for step in range(STEPS):
        front_m, height_m = top_m + step * STEP_GOING_M, (step + 1) * STEP_RISE_M * (1 if rising else -1)
        tread = props.stone(rng, site.width_m, STEP_GOING_M, 1.05)
        corner = (left_m, -height_m, front_m + STEP_GOING_M)
        site.add_face(tread, corner, (site.width_m, 0, 0), (0, 0, -STEP_GOING_M), layer)
        if rising:
            riser = props.stone(rng, site.width_m, STEP_RISE_M, 0.7)
            site.stand(
                riser, (front_m, left_m), (front_m, right_m), (height_m - STEP_RISE_M, height_m), layer
            )
    height_m = flight_m if rising else 0.9
    terrace = props.wall(rng, HALF_SPAN_M - right_m, height_m)
    for side in (-1, 1):
        inner, outer = (top_m, side * right_m), (top_m, side * HALF_SPAN_M)
        site.stand(terrace, inner, outer, (0, height_m), DrawOrder.NEAR_SCENERY)
        if rising:
            cheek, back = props.stone(rng, STEPS * STEP_GOING_M, flight_m, 0.8), top_m + STEPS * STEP_GOING_M
            site.stand(cheek, inner, (back, inner[1]), (0, flight_m), DrawOrder.NEAR_SCENERY)
