"""Japan's era names."""

from functools import cache

# Before 1873 the year began in late January or in February, so these began in its last days.
_LATE = "長和", "寛正"


@cache
def first_years() -> dict[str, int]:
    """The year that counts as the first of each era."""
    from japanera import ERA_DATA_DAIKAKUJI, ERA_DATA_GENERAL, ERA_DATA_JIMYOUIN

    years = {
        era.kanji: era.since.year - (era.kanji in _LATE or (era.since.month == 1 and era.since.year < 1868))
        for era in (*ERA_DATA_JIMYOUIN, *ERA_DATA_DAIKAKUJI, *ERA_DATA_GENERAL)
        if era.kanji
    }
    return years | {"慶應": years["慶応"]}


@cache
def last_years() -> dict[str, int]:
    """The year in which each past era ended."""
    from japanera import ERA_DATA_DAIKAKUJI, ERA_DATA_GENERAL, ERA_DATA_JIMYOUIN

    eras = *ERA_DATA_JIMYOUIN, *ERA_DATA_DAIKAKUJI, *ERA_DATA_GENERAL
    return {era.kanji: era.until.year for era in eras if era.kanji and era.until}


def era_years(year: int) -> list[str]:
    """A year by the last three eras to begin, such as 昭和64 and 平成元. Two courts once had their own."""
    begun = sorted((first, name) for name, first in first_years().items() if 0 <= year - first < 65)
    return [f"{name}{year - first + 1 if year > first else '元'}" for first, name in begun[-3:]]
