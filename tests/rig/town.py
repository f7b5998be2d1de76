"""A short simulated route with one corner, taught once and repeated once for every test that needs it."""

from functools import cache

from footwise.routes.landmarks import prepare_route
from footwise.vision.model import load_model
from footwise_tools.simulator.kinds import Family, Light
from footwise_tools.simulator.leading.town import route_town
from footwise_tools.simulator.leading.walk import GuidedWalk, LedWalk
from footwise_tools.simulator.renderer import CAMERAS

CAMERA = CAMERAS[66]
LENGTH_M = 26.0
model = cache(load_model)


@cache
def town(seed=1):
    return route_town(seed, Family.DEVELOPMENT, LENGTH_M, ("corner",))


@cache
def guided(seed=1):
    """The walk, and its moments."""
    walk = GuidedWalk(town(seed), 66, model())
    return walk, list(walk)


def route():
    return guided()[0].route


@cache
def landmarks():
    return prepare_route(route(), model(), CAMERA)


@cache
def repeated(lens_deg=66):
    walk = LedWalk(town(), lens_deg, Light.DAY, model())
    walk.route = prepare_route(route(), model(), walk.camera)
    return walk, list(walk)
