from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from footwise.errors import RouteError
from footwise.ownership import PICTURE, ROUTE, writing
from footwise.routes.file import SUFFIX, read_route, save_route
from footwise_tools.common.outputs import check_output
from footwise_tools.common.private import owner_only
from footwise_tools.common.wording import printable
from footwise_tools.options import (
    PATH,
    config_option,
    device_config_option,
    fps_option,
    hfov_option,
    path_option,
    say_written,
)

if TYPE_CHECKING:
    from footwise.routes.store import RouteStore


@click.group("route")
def command() -> None:
    """Teach a route from one walk of it, inspect it, or install it on this device."""


@command.command("teach")
@click.argument("source", type=PATH)
@path_option("--out", required=True, metavar="NAME.route", help="The route to write.")
@path_option("--notes", help="A table of times and words to speak on the way.")
@hfov_option
@fps_option
@config_option
def teach(
    source: Path, out: Path, notes: Path | None, hfov: float | None, fps: float | None, config: Path | None
) -> None:
    """Make a route from a video, a folder of pictures or a log with pictures."""
    from footwise.settings import load_settings, with_hfov
    from footwise.vision.model import load_model
    from footwise_tools.trying.route.summary import summary_lines
    from footwise_tools.trying.route.teaching import teach_route
    from footwise_tools.trying.route.weak_stretches import weak_stretches

    check_output(out, ROUTE, SUFFIX)
    model, settings = load_model(), with_hfov(load_settings(config), hfov)
    route = teach_route(source, out.stem, notes, fps, settings, model)
    save_route(route, out)
    click.echo("\n".join(summary_lines(route, weak_stretches(route, model))))
    say_written(out)


@command.command("inspect")
@click.argument("route")
@path_option("--picture", metavar="FILE.png", help="Draw its plan, with a view of each turn and note.")
@device_config_option
@owner_only()
def inspect(route: str, picture: Path | None, config: Path | None) -> None:
    """Check a route, and list its turns, notes and weak stretches. ROUTE is a file or an installed name."""
    from footwise.vision.model import load_model
    from footwise_tools.trying.route.drawing import draw_route
    from footwise_tools.trying.route.summary import summary_lines
    from footwise_tools.trying.route.weak_stretches import weak_stretches

    check_output(picture, PICTURE, ".png")
    taught = read_route(_store(config).path_of(route))
    stretches = weak_stretches(taught, load_model())
    click.echo("\n".join(summary_lines(taught, stretches)))
    if picture:
        with writing(picture, PICTURE) as scratch:
            draw_route(taught, stretches).save(scratch, "PNG")
        say_written(picture)


@command.command("install")
@click.argument("file", type=PATH)
@click.option("--name", help="What the aid calls the route. Default: the file's name.")
@device_config_option
def install(file: Path, name: str | None, config: Path | None) -> None:
    """Check a route, and put it among those that the wearer can choose."""

    from footwise.device.model_store import ModelStore
    from footwise.routes.landmarks import encode_route
    from footwise.routes.lenses import taught_lens
    from footwise.routes.loading import keep_features
    from footwise.vision.model import load_model

    store, route = _store(config), read_route(file)
    route = replace(route, name=route.name if name is None else name)
    model, lens = load_model(ModelStore(store.folder.parent).active_path()), taught_lens(route)
    encoded = encode_route(route, model, lens)  # which also proves that every picture can be read
    path = store.install(route)
    keep_features(encoded, route, model, lens, path, store)
    click.echo(f"Installed {path.stem}.")


@command.command("list")
@device_config_option
def list_routes(config: Path | None) -> None:
    """List the installed routes."""
    from footwise_tools.trying.route.summary import headline

    store = _store(config)
    for path in store.paths():
        try:
            click.echo(headline(read_route(path)))
        except RouteError as error:
            click.echo(printable(f"{path.stem}: {error}"))
    click.echo(f"They are kept in {store.folder}." if store.paths() else "No route is installed.", err=True)


@command.command("remove")
@click.argument("name")
@device_config_option
def remove(name: str, config: Path | None) -> None:
    """Delete an installed route and its pictures."""
    _store(config).remove(name)
    click.echo(f"Removed {name}.")


def _store(config: Path | None) -> "RouteStore":
    from footwise.device.folders import route_store
    from footwise.settings import load_settings

    return route_store(load_settings(config).device)
