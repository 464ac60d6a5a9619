"""What the networks need to know of a user's settings. Reading this does not load torch."""

from typing import Literal, Protocol

DeviceName = Literal["auto", "cpu", "cuda"]


class Shape(Protocol):
    @property
    def cell(self) -> str: ...
    @property
    def width(self) -> int: ...


class LanguageModelShape(Shape, Protocol):
    @property
    def hidden(self) -> int: ...
    @property
    def classes(self) -> int: ...


class TranslationShape(Protocol):
    @property
    def width(self) -> int: ...
    @property
    def layers(self) -> int: ...
    @property
    def vocabulary(self) -> int: ...


class StackShape(Shape, Protocol):
    @property
    def layers(self) -> int: ...
    @property
    def dropout(self) -> float: ...
