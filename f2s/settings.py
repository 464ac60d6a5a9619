"""The base of every stage's settings."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo, field_validator

from f2s.errors import UserError

AT_COMMAS = BeforeValidator(
    lambda value: [item.strip() for item in value.split(",")] if isinstance(value, str) else value
)
"""Lets a tuple be given as a,b on the command line."""


class Settings(BaseModel):
    """Immutable, and strict about unknown keys. A docstring under a field describes it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @field_validator("*", mode="before")
    @classmethod
    def _choices_have_no_case(cls, value: Any, info: ValidationInfo) -> Any:
        is_choice = get_origin(cls.model_fields[str(info.field_name)].annotation) is Literal
        return value.strip().lower() if is_choice and isinstance(value, str) else value

    def with_defaults(self, defaults: Mapping[str, Any]) -> Self:
        """The same with other defaults. They do not count as set, and so are not saved as the user's."""
        settings = self.model_validate({**defaults, **self.model_dump(exclude_unset=True)})
        settings.model_fields_set.intersection_update(self.model_fields_set)
        return settings

    @classmethod
    def from_user(cls, values: Mapping[str, Any]) -> Self:
        """Validate what a user wrote, and name the first key that is wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            names = _section(cls, fault["loc"][:-1]).model_fields
            raise UserError(f"unknown setting {key}: expected one of {', '.join(names)}")
        if fault["type"] == "missing":
            raise UserError(f"the setting {key} is missing")
        reason = fault["msg"].removeprefix("Value error, ")
        raise UserError(f"bad value {fault['input']!r} for {key}: {reason}" if key else reason)


def _section(kind: Any, place: Sequence[int | str]) -> Any:
    """The class of settings at a place in others, which may lie in a list, a dict or an optional field."""
    if inner := [
        argument
        for argument in get_args(kind)
        if isinstance(argument, type) and issubclass(argument, Settings)
    ]:
        return _section(inner[0], place[get_origin(kind) in (tuple, dict) :])
    return _section(kind.model_fields[place[0]].annotation, place[1:]) if place else kind
