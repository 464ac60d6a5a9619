"""The `f2s` command. Each module here holds one stage's commands, and imports its stage only when run."""

import errno
import gc
import importlib
import logging
import os
import pkgutil
import re
import signal
import sys
import threading
import time
from typing import Any

import typer
from typer.core import TyperGroup

from f2s._native import stop_threads
from f2s.errors import UserError

_NO_MEMORY = re.compile(
    "failed to map segment|cannot map zero-fill|[Cc]annot allocate memory|start new thread|bad_alloc"
)
_GRACE = 1.0
"""Seconds for tidying up after Ctrl-C."""


JOBS = {
    "Whole systems": "train translate update pack demo config status assemble",
    "Scoring and comparing": "score compare sheet ratings",
    "Text": "tokenize detokenize train-truecaser train-orthography clean",
    "Unknown words": "preprocess postprocess train-unknown",
    "Parsing and alignment": "parse train-parser align align-supervised train-aligner score-links",
    "Rules, search and weights": "extract convert-rules lm train-context decode tune rerank",
    "Rewriting within a language": "restyle",
}


class _ByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """A command that JOBS lacks is listed last."""
        rest = dict(self.commands)
        for job, names in [*JOBS.items(), ("Others", "")]:
            own = [(name, rest.pop(name)) for name in names.split() or list(rest)]
            if own:
                with formatter.section(job):
                    formatter.write_dl([(name, one.get_short_help_str(90)) for name, one in own])


def build_app(command: str = "") -> typer.Typer:
    """Gather the `commands` of every module in this package, or just of one that has this command's name."""
    app = typer.Typer(
        help="Forest-to-string machine translation for any language pair.",
        cls=_ByJob,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    modules = [module.name for module in pkgutil.iter_modules(__path__)]
    is_own = command in modules and command in " ".join(JOBS.values()).split()
    for name in [command] if is_own else modules:
        if commands := getattr(importlib.import_module(f"{__name__}.{name}"), "commands", None):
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


def _lacks_memory(error: BaseException | None) -> bool:
    """Each library has its own way to say so, and may wrap another's."""
    return error is not None and (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or (not isinstance(error, UserError) and bool(_NO_MEMORY.search(str(error))))
        or _lacks_memory(error.__cause__ or error.__context__)
    )


def main() -> None:
    """typer ends quietly where the reader of a pipe has gone, as `head` does."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy would spin on every core, whatever --threads says.
    gc.set_threshold(100_000)  # By default the collector would walk corpora and lexicons again and again.
    logger = logging.getLogger("f2s")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    try:
        _hear_interrupts()
        build_app("".join(sys.argv[1:2]))(prog_name="f2s")
    except Exception as error:
        if _lacks_memory(error):
            sys.exit("f2s: out of memory: use fewer --threads, or less --memory where the command has it")
        if isinstance(error, OSError) and error.filename:
            sys.exit(f"f2s: {error.filename}: {error.strerror}")
        if isinstance(error, UserError | OSError):
            sys.exit(f"f2s: {error}")
        raise
