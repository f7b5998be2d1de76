"""What the programs that systemd starts have in common."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from footwise.errors import FootwiseError


def config_parser(module: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"python -m {module}", description=description)
    parser.add_argument("--config", type=Path, metavar="FILE", help="the settings file")
    return parser


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except FootwiseError as error:
        sys.exit(f"Error: {error}")
