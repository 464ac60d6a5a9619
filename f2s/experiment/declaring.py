"""Declaring a stage. It is a function, and depends on just what it is called with.

    @stage("lm")
    def estimate(text: Path, output: Path, lm: LMSettings) -> None: ...

    estimate.at(folder, "lm")(text, out(work / "lm.bin"), config.lm)

At any depth in the arguments, a path is an input, and any other plain value is a setting that goes by its
parameter's name, or by its field's in a named tuple.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from inspect import signature
from pathlib import Path
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, cast, runtime_checkable

from f2s.experiment.stages import Place, Stage
from f2s.folders import Folder
from f2s.workers import Workers

P = ParamSpec("P")
T = TypeVar("T")


@runtime_checkable
class Described(Protocol):
    """An argument that is neither plain nor a container."""

    def description(self) -> object:
        """The paths and values that it is made from."""


@dataclass(frozen=True)
class _Marked:
    """An argument that the function gets only once the stage runs."""

    inputs: list[Path]
    outputs: list[Path]
    value: Callable[[Place], Any]


def out(paths: T) -> T:
    """Outputs. The function gets the places at which to write them."""
    return cast(T, _Marked([], list(_leaves(paths, Path)), lambda place: _mapped(paths, Path, place)))


def aside(value: T) -> T:
    """Something that decides no result."""
    return cast(T, _Marked([], [], lambda _: value))


def listed(folder: Folder, path: Path) -> list[Path]:
    """The files that an earlier stage wrote in a folder, without any of the user's."""
    return cast(list[Path], _Marked([path], [], lambda _: list(folder.listing(path))))


@dataclass(frozen=True)
class Declared(Generic[P]):
    function: Callable[P, object]
    packages: tuple[str, ...]

    def at(
        self, folder: Folder, name: str, editable: Mapping[Path, Callable[[Path], object]] = {}
    ) -> Callable[P, Stage]:
        """Call the result as you would the function, to get a stage of this name in this experiment."""

        def bind(*args: P.args, **kwargs: P.kwargs) -> Stage:
            arguments = signature(self.function).bind(*args, **kwargs).arguments
            described = _mapped(arguments, Described, lambda one: one.description())
            marked = list(_leaves(arguments, _Marked))

            def run(place: Place) -> object:
                given = _mapped([args, kwargs], _Marked, lambda one: one.value(place))
                return self.function(*given[0], **given[1])

            inputs = [*_leaves(described, Path), *(path for one in marked for path in one.inputs)]
            outputs = [path for one in marked for path in one.outputs]
            settings = {"function": self.function.__name__, **dict(_settings(described))}
            return Stage(
                folder, name, run, settings, inputs, outputs, ("experiment", *self.packages), editable
            )

        return bind


def stage(*packages: str) -> Callable[[Callable[P, object]], Declared[P]]:
    """`packages` are those of f2s that the function runs, besides the ones that every stage stands on."""
    return lambda function: Declared(function, packages)


def _leaves(value: Any, kind: type[T]) -> Iterator[T]:
    if isinstance(value, kind):
        yield value
    elif isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item, kind)


def _mapped(value: Any, kind: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, kind):
        return change(value)
    if isinstance(value, dict):
        return {name: _mapped(item, kind, change) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return getattr(value, "_make", type(value))(_mapped(item, kind, change) for item in value)
    return value


def _settings(arguments: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in arguments.items():
        if hasattr(value, "_asdict"):
            yield from _settings(value._asdict())
        elif not isinstance(value, Path | _Marked | Workers):
            yield name, _mapped(value, Path | _Marked, lambda _: "a file")
