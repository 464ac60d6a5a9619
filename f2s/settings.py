"""The base of every stage's settings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Literal, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from f2s.errors import UserError

AT_COMMAS = BeforeValidator(
    lambda value: (
        [item.strip() for item in value.split(",") if value != "none"] if isinstance(value, str) else value
    )
)
"""Lets a tuple be given as a,b on the command line, and an empty one as none."""


class Settings(BaseModel):
    """Immutable, and strict about unknown keys. A docstring under a field describes it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _choices_have_no_case(cls, value: Any, info: ValidationInfo) -> Any:
        is_choice = get_origin(cls.model_fields[str(info.field_name)].annotation) is Literal
        return value.strip().lower() if is_choice and isinstance(value, str) else value

    def only(self, *names: str) -> Self:
        """These, with the defaults for all the rest."""
        return type(self)().model_copy(update={name: getattr(self, name) for name in names})

    def without(self, *names: str) -> Self:
        return self.only(*type(self).model_fields.keys() - names)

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


class WithPresets(Settings):
    """The field `preset` names other defaults. They do not count as set, so are not saved as the user's."""

    PRESETS: ClassVar[Mapping[str, Mapping[str, Any]]] = {}

    @classmethod
    def implied(cls, values: Mapping[str, Any]) -> dict[str, Any]:
        """Defaults that follow from other settings, which are not yet checked. A preset overrides them."""
        return {}

    @model_validator(mode="wrap")
    @classmethod
    def _apply_preset(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if not isinstance(values, dict):
            return validate(values)
        name, implied = str(values.get("preset", "default")).strip().lower(), cls.implied(values)
        if name == "default" and not implied:
            return validate(values)
        if name not in ("default", *cls.PRESETS):
            raise ValueError(
                f"unknown preset {name!r}: expected one of {', '.join(['default', *cls.PRESETS])}"
            )
        settings = validate(
            _over(
                _over(implied, cls.PRESETS.get(name, {})),
                values | ({"preset": name} if "preset" in values else {}),
            )
        )
        _keep_as_set(settings, values)
        return settings


def _over(defaults: Mapping[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**defaults, **values}
    for name in defaults.keys() & values.keys():
        if isinstance(defaults[name], dict) and isinstance(values[name], dict):
            merged[name] = _over(defaults[name], values[name])
    return merged


def _keep_as_set(settings: Settings, values: Mapping[str, Any]) -> None:
    for name in settings.model_fields_set:
        if isinstance(section := getattr(settings, name), Settings) and isinstance(
            own := values.get(name, {}), dict
        ):
            _keep_as_set(section, own)
    settings.model_fields_set.intersection_update(values)


def assigned(values: Mapping[str, Any], assignments: Iterable[str], example: str) -> dict[str, Any]:
    """The values after each `SECTION.KEY=VALUE` of --set. An empty value brings back the default."""
    result = dict(values)
    for assignment in assignments:
        key, equals, text = map(str.strip, assignment.partition("="))
        *sections, name = key.split(".")
        table: Any = result
        for section in sections:
            table = table.setdefault(section, {}) if isinstance(table, dict) else None
        if not equals or not isinstance(table, dict):
            form = "SECTION.KEY" if "." in example else "KEY"
            raise UserError(f"expected --set {form}=VALUE, such as {example}, but found {assignment!r}")
        table[name] = text
        if not text:
            del table[name]
    return result


def _section(kind: Any, place: Sequence[int | str]) -> Any:
    """The class of settings at a place in others, which may lie in a list, a dict or an optional field."""
    if inner := [
        argument
        for argument in get_args(kind)
        if isinstance(argument, type) and issubclass(argument, Settings)
    ]:
        return _section(inner[0], place[get_origin(kind) in (tuple, dict) :])
    return _section(kind.model_fields[place[0]].annotation, place[1:]) if place else kind
