"""Colours that colour-blind readers can tell apart, each kept for one group throughout a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, cycle, product, repeat
from string import ascii_uppercase

INK, MUTED, GRID, GREY, PAPER = "#1d2433", "#596173", "#e4e6eb", "#c4c4c4", "#ffffff"
ACCENT, FAINT = "#34456b", "#9aa3b5"
"""For marks that stand for no group: the main ones, and those that they are compared with."""

# From the palettes of Okabe and Ito and of Paul Tol. The two lists share no colour, so that a label's
# classes are not mistaken for strategies.
_STRATEGIES = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"]
_STRATEGIES += ["#d55e00", "#332288", "#661100", "#f0e442", "#222222"]
_CLASSES = ("#5d3a9b", "#44aa99", "#882255", "#ddcc77", "#88ccee", "#117733", "#ee8866", "#333333")
_MOST_UNLETTERED = 4  # more classes are lettered, since their colours repeat and their names crowd a table
_DARK = 0.2  # the luminance under which a colour needs white text


@dataclass(frozen=True)
class Group:
    """A strategy or a class, as it is drawn."""

    name: str
    colour: str
    number: int = 0
    """From 1, for a strategy."""
    mark: str = ""
    """Printed on the colour, so that nothing rests on colour alone."""

    @property
    def ink(self) -> str:
        """A text colour that can be read on this one."""
        red, green, blue = (value**2.2 for value in bytes.fromhex(self.colour[1:]))
        return PAPER if 0.2126 * red + 0.7152 * green + 0.0722 * blue < _DARK * 255**2.2 else "#000000"


EVERYONE = Group("All players", GREY)


def strategy_groups(names: Sequence[str]) -> list[Group]:
    colours = cycle(_STRATEGIES)
    return [Group(name, next(colours), number, str(number)) for number, name in enumerate(names, 1)]


def class_groups(names: Sequence[str]) -> list[Group]:
    letters = ("".join(mark) for size in count(1) for mark in product(ascii_uppercase, repeat=size))
    marks = letters if len(names) > _MOST_UNLETTERED else repeat("")
    return [Group(name, colour, mark=mark) for name, colour, mark in zip(names, cycle(_CLASSES), marks)]


def group_named(name: str, groups: Sequence[Group]) -> Group:
    """Returns the group of that name, or a grey one, as for early quitters or the undecided."""
    return next((group for group in groups if group.name == name), Group(name, GREY))
