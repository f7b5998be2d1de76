from pathlib import Path
from typing import TYPE_CHECKING

import click

from footwise_tools.options import PATH, device_config_option

if TYPE_CHECKING:
    from footwise.device.model_store import ModelStore

_RESTART = "A running aid changes over when it restarts: sudo systemctl restart footwise"


@click.group("model")
def command() -> None:
    """Inspect a model, install it on this device, or roll back."""


@command.command("inspect")
@click.argument("file", type=PATH, required=False)
@device_config_option
def inspect(file: Path | None, config: Path | None) -> None:
    """Check a model and print its card. Without FILE, the model in use."""
    from footwise.vision.model import load_model

    model = load_model(file or _store(config).active_path())
    click.echo(f"Name: {model.name}\nSHA-256: {model.sha256}")
    click.echo(f"Size: {len(model.content) / 1000:,.0f} kB\nFormat: {model.info.format}\n")
    click.echo(model.card.strip())


@command.command("install")
@click.argument("file", type=PATH)
@device_config_option
def install(file: Path, config: Path | None) -> None:
    """Check a model on this device, then put it in use."""
    from footwise.device.doctor.trial_walk import check_model
    from footwise.settings import load_settings
    from footwise.vision.model import load_model

    model = load_model(file)
    check_model(model, load_settings(config))
    _store(config).install(model.content, model.name)
    click.echo(f"Installed {model.name}. {_RESTART}")


@command.command("list")
@device_config_option
def list_models(config: Path | None) -> None:
    """List the model in use, then those that rollback would go to."""
    for place, name in enumerate(_names(_store(config))):
        click.echo(f"{'Before that' if place else 'In use'}: {name}")


@command.command("rollback")
@device_config_option
def rollback(config: Path | None) -> None:
    """Go back to the model that was in use before."""
    store = _store(config)
    store.roll_back()
    click.echo(f"Went back to {_names(store)[0]}. {_RESTART}")


@command.command("reset")
@device_config_option
def reset(config: Path | None) -> None:
    """Remove every installed model, and use the shipped one."""
    _store(config).reset()
    click.echo(f"Went back to the shipped model. {_RESTART}")


def _store(config: Path | None) -> "ModelStore":
    from footwise.device.folders import state_folder
    from footwise.device.model_store import ModelStore
    from footwise.settings import load_settings

    return ModelStore(state_folder(load_settings(config).device))


def _names(store: "ModelStore") -> list[str]:
    return [f"{model.name} ({model.sha256[:8]})" for model in store.history()] + ["the shipped model"]
