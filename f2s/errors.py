"""The one exception that stands for a user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Bad input or settings. The message says what was found, what was expected and, if it can, the remedy.

    The command line prints it without a traceback. Native code throws it as `f2s::UserError`.
    """


@contextmanager
def located(name: object, line: int | None = None) -> Iterator[None]:
    """Put a file's name, and a line number, in front of any UserError raised inside."""
    try:
        yield
    except UserError as error:
        where = name if line is None else f"{name}, line {line}"
        raise UserError(f"{where}: {error}") from None
