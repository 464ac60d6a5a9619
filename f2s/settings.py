"""The base of every stage's settings."""

from collections.abc import Mapping
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from f2s.errors import UserError


class Settings(BaseModel):
    """Immutable, and strict about unknown keys. A docstring under a field describes it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @classmethod
    def from_user(cls, values: Mapping[str, Any]) -> Self:
        """Validate what a user wrote, and name the first key that is wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in fault["loc"])
        if fault["type"] == "extra_forbidden":
            section: Any = cls
            for name in fault["loc"][:-1]:
                section = (
                    get_args(section)[0] if isinstance(name, int) else section.model_fields[name].annotation
                )
            raise UserError(f"unknown setting {key}: expected one of {', '.join(section.model_fields)}")
        if fault["type"] == "missing":
            raise UserError(f"the setting {key} is missing")
        reason = fault["msg"].removeprefix("Value error, ")
        raise UserError(f"bad value {fault['input']!r} for {key}: {reason}" if key else reason)
