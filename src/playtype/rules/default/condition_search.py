"""Finding the one condition that would most improve a rule, from histograms of binned features."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Flags, Floats, Ints
from playtype.learners.jit import inner, kernel

Gradients = NDArray[np.complex128]
"""Slopes and curvatures travel as complex numbers, which makes adding both a single instruction."""

QUANTILES = 128
_EMPTY = 1e-7
"""Less curvature than any one case has, but more than rounding leaves in an empty bin."""
UP_TO, ABOVE, AMONG, ABSENT, PRESENT = range(5)


class Test(NamedTuple):
    """A condition on a binned feature."""

    feature: int
    kind: int
    cut: int = 0
    """The last bin of the lower side."""
    codes: tuple[int, ...] = ()


class Bins(NamedTuple):
    """A table with each value replaced by its bin. A feature's last bin holds its missing values."""

    codes: NDArray[np.uint8]
    text: Flags
    offsets: Ints
    """Where each feature's bins begin in a histogram."""
    commonest: Ints
    """Each feature's fullest bin. Most counts in a log are 0, so it is found by subtraction."""
    row_starts: Ints
    entries: NDArray[np.uint32]
    """For each case in turn, the histogram places of its values that are not in the fullest bin."""

    @classmethod
    def of(cls, values: Floats, levels: Ints, labels: Ints, weights: Floats) -> Self:
        codes = np.empty(values.shape, np.uint8)
        sizes = levels + 1
        for feature, column in enumerate(values):
            missing = np.isnan(column)
            known = column[~missing]
            if not levels[feature]:
                known = _bin(known, labels[~missing], weights[~missing])
                sizes[feature] = known.max(initial=0) + 2
            codes[feature, missing], codes[feature, ~missing] = sizes[feature] - 1, known
        offsets = np.append(0, sizes.cumsum())
        commonest = np.array([np.bincount(column).argmax() for column in codes])
        by_case = np.ascontiguousarray(codes.T)
        rare = by_case != commonest.astype(np.uint8)
        entries = (by_case + offsets[:-1].astype(np.uint32))[rare]
        return cls(codes, levels > 0, offsets, commonest, np.append(0, rare.sum(axis=1).cumsum()), entries)

    def missing_bin(self, feature: int) -> int:
        return int(self.offsets[feature + 1] - self.offsets[feature] - 1)

    def passing(self, test: Test) -> Flags:
        """For each case, whether it passes the test."""
        codes: NDArray[np.uint8] = self.codes[test.feature]
        missing = self.missing_bin(test.feature)
        if test.kind == AMONG:
            allowed = np.zeros(missing + 1, bool)
            allowed[list(test.codes)] = True
            return allowed[codes]
        if test.kind == UP_TO:
            return codes <= test.cut
        if test.kind == ABOVE:
            return (codes > test.cut) & (codes < missing)
        return codes >= missing if test.kind == ABSENT else codes < missing


def _bin(known: Floats, labels: Ints, weights: Floats) -> Ints:
    distinct, ranks = np.unique(known, return_inverse=True)
    if len(distinct) <= QUANTILES:
        return ranks
    # Weighted quantiles, so that a rare class gets its share of the cuts.
    mass = np.bincount(ranks, weights)
    opens = np.diff(((mass.cumsum() - mass / 2) * (QUANTILES / mass.sum())).astype(np.int64), prepend=0) > 0
    # Cuts at the ends of each class's range too, so that a sharp border is found exactly.
    for label in np.flatnonzero(np.bincount(labels))[: QUANTILES // 2 - 2]:
        own = ranks[labels == label]
        opens[[own.min(), (own.max() + 1) % len(opens)]] = True
    opens[0] = False
    bins: Ints = opens.cumsum()[ranks]
    return bins


class Best(NamedTuple):
    """Each feature's best test, and the histograms that they come from."""

    gain: Floats
    kind: Ints
    cut: Ints
    chosen: Flags
    """By histogram place: whether a text feature's test passes that code."""
    histogram: Gradients

    @classmethod
    def blank(cls, bins: Bins) -> Self:
        kind, cut = np.zeros((2, len(bins.text)), np.int64)
        places = bins.offsets[-1]
        return cls(np.empty(len(kind)), kind, cut, np.zeros(places, bool), np.empty(places, np.complex128))

    def test(self, bins: Bins, feature: int) -> Test:
        kind = int(self.kind[feature])
        if kind != AMONG:
            return Test(feature, kind, int(self.cut[feature]))
        chosen = self.chosen[bins.offsets[feature] : bins.offsets[feature + 1] - 1]
        return Test(feature, kind, codes=tuple(np.flatnonzero(chosen).tolist()))


class Goal(NamedTuple):
    curvature: float
    """Of all the cases, covered or not."""
    ridge: float
    value_cost: float
    """What each further value in a list of text costs: long lists fit noise, and are hard to read."""


@inner
def _gain(sums: complex, goal: Goal) -> float:
    """The fall in loss from one Newton step on a rule's weight and its class's starting score."""
    slope = max(sums.real, 0.0)
    return slope * slope / (2 * (sums.imag * (1 - sums.imag / goal.curvature) + goal.ridge))


@inner
def _best_threshold(feature: int, cells: Gradients, known: complex, goal: Goal, best: Best) -> None:
    below, previous, top = 0j, -1, best.gain[feature]
    for place in range(len(cells) - 1):
        if cells[place].imag <= _EMPTY:
            continue
        if previous >= 0:
            up_to, above = _gain(below, goal), _gain(known - below, goal)
            if max(up_to, above) > top:
                top = max(up_to, above)
                # Halfway across the bins that the rule's other conditions leave empty.
                best.kind[feature], best.cut[feature] = (
                    UP_TO if up_to > above else ABOVE,
                    (previous + place - 1) // 2,
                )
        below += cells[place]
        previous = place
    best.gain[feature] = top


@inner
def _best_subset(feature: int, cells: Gradients, chosen: Flags, goal: Goal, best: Best) -> None:
    present = 0
    for code in range(len(cells) - 1):
        present += cells[code].imag > _EMPTY
    for pivot in range(len(cells) - 1):
        if cells[pivot].imag <= _EMPTY:
            continue
        bar, sums, count = cells[pivot].real / cells[pivot].imag, 0j, 0
        for code in range(len(cells) - 1):
            if cells[code].imag > _EMPTY and cells[code].real / cells[code].imag >= bar:
                sums += cells[code]
                count += 1
        gain = _gain(sums, goal) - goal.value_cost * (min(count, present - count) - 1)
        if count < present and gain > best.gain[feature]:
            best.gain[feature], best.kind[feature] = gain, AMONG
            # Values that no case here has go with the longer list, so that the shorter one is printed.
            for code in range(len(cells) - 1):
                seen = cells[code].imag > _EMPTY
                chosen[code] = cells[code].real / cells[code].imag >= bar if seen else 2 * count > present


@kernel
def scan(bins: Bins, covered: Flags, pulls: Gradients, goal: Goal, best: Best) -> float:
    """Find each feature's best further test of the covered cases. Returns the gain with no further test."""
    histogram, total = best.histogram, 0j
    for place in range(len(histogram)):
        histogram[place] = 0j
    for case in range(len(covered)):
        if covered[case]:
            pull = pulls[case]
            total += pull
            for entry in bins.entries[bins.row_starts[case] : bins.row_starts[case + 1]]:
                histogram[entry] += pull
    for feature in range(len(bins.text)):
        start, end = bins.offsets[feature], bins.offsets[feature + 1]
        cells, rest = histogram[start:end], total
        for cell in cells:
            rest -= cell
        cells[bins.commonest[feature]] = rest
        missing = cells[len(cells) - 1]
        best.gain[feature], best.cut[feature] = -math.inf, 0
        if missing.imag > _EMPTY and (total - missing).imag > _EMPTY:
            absent, present = _gain(missing, goal), _gain(total - missing, goal)
            best.gain[feature], best.kind[feature] = (
                max(absent, present),
                ABSENT if absent > present else PRESENT,
            )
        if bins.text[feature]:
            _best_subset(feature, cells, best.chosen[start:end], goal, best)
        else:
            _best_threshold(feature, cells, total - missing, goal, best)
    return _gain(total, goal)
