"""Giving each strategy its name."""

from collections.abc import Mapping

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.progress import logger
from playtype.features.tables import FeatureInfo

_BRIEF = 24
_QUANTITIES = ("count", "share", "transition")


def _phrase(about: FeatureInfo, high: bool, placed: bool) -> str:
    if about.kind in _QUANTITIES and about.subject:
        phrase = f"{'more' if high else 'less'} {about.subject}"
    else:
        name = about.name.removesuffix(f"@{about.segment}").replace("_", " ")
        brief = len(about.text) <= _BRIEF and not about.segment and about.text != about.name
        phrase = f"{'high' if high else 'low'} {about.text if brief else name}"
    return f"{phrase} in {about.text.rpartition(' in ')[2]}" if placed and about.segment else phrase


def short_names(defining: list[list[tuple[str, bool]]], info: Mapping[str, FeatureInfo]) -> list[str]:
    """From each strategy's most telling feature, and as much more as it takes to make the names differ."""
    if len(defining) == 1:
        return ["All players"]
    # What players do says more than what they leave undone.
    ordered = [sorted(own[:2], key=lambda pick: not pick[1]) + own[2:] for own in defining]
    names = [""] * len(defining)
    for length, placed in ((1, False), (2, False), (3, False), (1, True), (3, True)):
        for at in [at for at, name in enumerate(names) if names.count(name) > 1]:
            phrases = [_phrase(info[name], high, placed) for name, high in ordered[at][:length]]
            name = ", ".join(phrases) or "middle of the road"
            names[at] = name[0].upper() + name[1:]
    return [
        f"{name} ({names[: at + 1].count(name)})" if names.count(name) > 1 else name
        for at, name in enumerate(names)
    ]


def renamed(found: list[str], names: Mapping[str, str]) -> list[str]:
    for name in names:
        if name not in found:
            logger.warning(
                f"No strategy is called {name!r}, so it is not renamed.{did_you_mean(name, found)}"
            )
    final = [names.get(name, name) for name in found]
    if repeated := [name for name in final if final.count(name) > 1]:
        raise PlaytypeError(f"Two strategies would be called {repeated[0]!r}. Give each a name of its own.")
    return final
