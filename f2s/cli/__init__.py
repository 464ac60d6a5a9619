"""The `f2s` command. Each module here holds one stage's commands, and imports its stage only when run."""

import importlib
import logging
import os
import pkgutil
import signal
import sys

import typer

from f2s._native import stop_threads
from f2s.errors import UserError


def build_app() -> typer.Typer:
    """Gather the `commands` of every module in this package."""
    app = typer.Typer(
        help="Forest-to-string machine translation for English, Japanese and Chinese.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for module in pkgutil.iter_modules(__path__):
        if commands := getattr(importlib.import_module(f"{__name__}.{module.name}"), "commands", None):
            app.add_typer(commands)
    return app


def _interrupt(*_: object) -> None:
    stop_threads(True)
    raise KeyboardInterrupt


def main() -> None:
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly when piped to `head`.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy would spin on every core, whatever --threads says.
    logger = logging.getLogger("f2s")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        build_app()(prog_name="f2s")
    except (UserError, OSError) as error:
        sys.exit(f"f2s: {error}")
