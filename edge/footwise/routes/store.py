"""The routes installed on a device. This module runs no model, so the supervisor may import it."""

import itertools
import os
import unicodedata
from pathlib import Path

from natsort import natsorted

from footwise.errors import RouteError
from footwise.files import replacing
from footwise.routes.file import SUFFIX, TaughtRoute, private

MAX_ROUTES = 50  # the wearer steps through them with one button
_MAX_NAME_CHARACTERS = 60


class RouteStore:
    """A route's name is its file's name, so copying the folder is a backup."""

    def __init__(self, state_dir: Path) -> None:
        self.folder = state_dir / "routes"

    def paths(self) -> list[Path]:
        try:
            found = [path for path in self.folder.iterdir() if not path.name.startswith(".")]
        except FileNotFoundError:
            return []
        except PermissionError as error:
            raise RouteError(f"This user may not read {self.folder}; run the command with sudo.") from error
        return natsorted(
            (path for path in found if path.suffix == SUFFIX), key=lambda path: _folded(path.stem)
        )

    def find(self, name: str) -> Path | None:
        wanted = _folded(name.removesuffix(SUFFIX))
        return next((path for path in self.paths() if _folded(path.stem) == wanted), None)

    def path_of(self, route: str) -> Path:
        """A file's path or, if there is no such file, an installed route's name."""
        return Path(route) if Path(route).exists() else self.find(route) or Path(route)

    def install(self, route: TaughtRoute) -> Path:
        name = route.name.strip()
        if (
            not (0 < len(name) <= _MAX_NAME_CHARACTERS and name.isprintable())
            or name[0] == "."
            or "/" in name
        ):
            raise RouteError(
                f"{name!r} cannot name a route; give up to {_MAX_NAME_CHARACTERS} plain characters."
            )
        taken = self.find(name)
        if taken and taken.read_bytes() != route.content():
            raise RouteError(f"Another route is installed as {taken.stem}; give --name, or remove that one.")
        path = taken or self._new_path(name)
        with replacing(path) as scratch, open(scratch, "wb", opener=private) as file:
            file.write(route.content())
        self.give_to_the_aid(path)
        return path

    def remove(self, name: str) -> None:
        if (path := self.find(name)) is None:
            raise RouteError(f"No route is installed as {name!r}; 'footwise route list' names them.")
        for features in self.feature_paths(path):
            features.unlink()
        path.unlink()

    def path_for_a_recording(self) -> Path:
        names = (f"Route {number}" for number in itertools.count(1))
        return self._new_path(next(name for name in names if self.find(name) is None))

    def feature_paths(self, route_path: Path) -> list[Path]:
        """What has been worked out from a route's pictures. It can always be worked out again."""
        return [
            path
            for path in self.folder.glob(".*.npz")
            if path.name.rsplit(".", 2)[0] == f".{route_path.stem}"
        ]

    def give_to_the_aid(self, path: Path) -> None:
        """What root installs must belong to the service's user, who owns the state folder."""
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            owner = self.folder.parent.stat()
            for owned in (self.folder, path):
                os.chown(owned, owner.st_uid, owner.st_gid, follow_symlinks=False)

    def _new_path(self, name: str) -> Path:
        if len(self.paths()) >= MAX_ROUTES:
            raise RouteError(f"The aid holds {MAX_ROUTES} routes already; remove one.")
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.folder / f"{name}{SUFFIX}"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().strip()
