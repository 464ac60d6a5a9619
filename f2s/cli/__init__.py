"""The `f2s` command. Each module here holds one stage's commands, and imports its stage only when run."""

import importlib
import logging
import os
import pkgutil
import signal
import sys
import threading
import time

import typer

from f2s._native import stop_threads
from f2s.errors import UserError

_GRACE = 1.0
"""Seconds for tidying up after Ctrl-C."""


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


def _hear_interrupts() -> None:
    """Our loops stop at Ctrl-C, but a library's may not. Then we just exit, which every stage survives."""
    heard, told = os.pipe()
    os.set_blocking(told, False)
    signal.set_wakeup_fd(told)
    signal.signal(signal.SIGINT, _interrupt)

    def insist() -> None:
        while os.read(heard, 1)[0] != signal.SIGINT:
            pass
        time.sleep(_GRACE)
        os._exit(128 + signal.SIGINT)

    threading.Thread(target=insist, daemon=True).start()


def main() -> None:
    _hear_interrupts()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # End quietly when piped to `head`.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy would spin on every core, whatever --threads says.
    logger = logging.getLogger("f2s")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        build_app()(prog_name="f2s")
    except (UserError, OSError) as error:
        sys.exit(f"f2s: {error}")
    except MemoryError:
        sys.exit("f2s: out of memory: use fewer --threads, or less --memory where the command has it")
