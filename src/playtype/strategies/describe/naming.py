"""Giving each strategy its name."""

from collections.abc import Mapping

from playtype.common.errors import PlaytypeError, did_you_mean
from playtype.common.progress import logger
from playtype.features.tables import FeatureInfo

_LONGEST_TEXT = 24  # characters of a feature's text that go in a name; beyond that, its own name does
_QUANTITIES = ("count", "share", "transition")


def _phrase(about: FeatureInfo, high: bool, with_segment: bool) -> str:
    if about.kind in _QUANTITIES and about.subject:
        phrase = f"{'more' if high else 'less'} {about.subject}"
    else:
        name = about.name.removesuffix(f"@{about.segment}").replace("_", " ")
        brief = len(about.text) <= _LONGEST_TEXT and not about.segment and about.text != about.name
        phrase = f"{'high' if high else 'low'} {about.text if brief else name}"
    return f"{phrase} in {about.place}" if with_segment and about.segment else phrase


def short_names(defining: list[list[tuple[str, bool]]], info: Mapping[str, FeatureInfo]) -> list[str]:
    """Names each strategy by its first defining feature, and as many more as make the names differ."""
    if len(defining) == 1:
        return ["All players"]
    # What players do says more than what they leave undone.
    ordered = [sorted(own[:2], key=lambda pick: not pick[1]) + own[2:] for own in defining]
    names = [""] * len(defining)
    for length, with_segment in ((1, False), (2, False), (3, False), (1, True), (3, True)):
        clashing = [label for label, name in enumerate(names) if names.count(name) > 1]
        for label in clashing:
            phrases = [_phrase(info[name], high, with_segment) for name, high in ordered[label][:length]]
            name = ", ".join(phrases) or "middle of the road"
            names[label] = name[0].upper() + name[1:]
    numbered = [f"{name} ({names[: label + 1].count(name)})" for label, name in enumerate(names)]
    return [numbered[label] if names.count(name) > 1 else name for label, name in enumerate(names)]


def rename(found: list[str], names: Mapping[str, str]) -> list[str]:
    """Replaces found names with the user's, which must leave them all different."""
    for name in names:
        if name not in found:
            hint = did_you_mean(name, found)
            logger.warning(f"No strategy is called {name!r}, so it is not renamed.{hint}")
    final = [names.get(name, name) for name in found]
    for name in final:
        if final.count(name) > 1:
            raise PlaytypeError(f"Two strategies would be called {name!r}. Give each a name of its own.")
    return final
