"""Finding the one condition that would most improve a rule, from histograms of binned features."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from playtype.common.arrays import Flags, Floats, Ints
from playtype.learners.jit import inner, kernel

Gradients = NDArray[np.complex128]
"""Each case's gradient and curvature as one complex number, so that a single instruction adds both."""

QUANTILES = 128
_MAX_EDGED_CLASSES = QUANTILES // 2 - 2  # each adds two cuts, and a bin's number must fit in a byte
_EMPTY = 1e-7
"""Less curvature than any one case has, but more than rounding leaves in an empty bin."""
UP_TO, ABOVE, AMONG, MISSING, PRESENT = range(5)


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
                known = _assign_bins(known, labels[~missing], weights[~missing])
                sizes[feature] = known.max(initial=0) + 2
            codes[feature, missing] = sizes[feature] - 1
            codes[feature, ~missing] = known
        offsets = np.append(0, sizes.cumsum())
        commonest = np.array([np.bincount(column).argmax() for column in codes])
        by_case = np.ascontiguousarray(codes.T)
        rare = by_case != commonest.astype(np.uint8)
        entries = (by_case + offsets[:-1].astype(np.uint32))[rare]
        return cls(codes, levels > 0, offsets, commonest, np.append(0, rare.sum(axis=1).cumsum()), entries)

    def missing_bin(self, feature: int) -> int:
        return int(self.offsets[feature + 1] - self.offsets[feature] - 1)

    def passing(self, test: Test) -> Flags:
        """Returns whether each case passes the test."""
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
        return codes >= missing if test.kind == MISSING else codes < missing


def _assign_bins(known: Floats, labels: Ints, weights: Floats) -> Ints:
    distinct, ranks = np.unique(known, return_inverse=True)
    if len(distinct) <= QUANTILES:
        return ranks
    # Weighted quantiles, so that a rare class gets its share of the cuts.
    mass = np.bincount(ranks, weights)
    quantile = ((mass.cumsum() - mass / 2) * (QUANTILES / mass.sum())).astype(np.int64)
    starts_bin = np.diff(quantile, prepend=0) > 0
    # Cuts at the ends of each class's range too, so that a sharp border is found exactly.
    for label in np.flatnonzero(np.bincount(labels))[:_MAX_EDGED_CLASSES]:
        own = ranks[labels == label]
        starts_bin[[own.min(), (own.max() + 1) % len(starts_bin)]] = True
    starts_bin[0] = False
    bins: Ints = starts_bin.cumsum()[ranks]
    return bins


class BestTests(NamedTuple):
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


class Objective(NamedTuple):
    curvature: float
    """Of all the cases, covered or not."""
    ridge: float
    value_cost: float
    """What each further value in a list of text costs: long lists fit noise, and are hard to read."""


@inner
def _gain(sums: complex, objective: Objective) -> float:
    """Returns the fall in loss from one Newton step on a rule's weight and its class's starting score."""
    gradient = max(sums.real, 0.0)
    return gradient * gradient / (2 * (sums.imag * (1 - sums.imag / objective.curvature) + objective.ridge))


@inner
def _best_cut(feature: int, cells: Gradients, known: complex, objective: Objective, best: BestTests) -> None:
    below, previous, top = 0j, -1, best.gain[feature]
    for place in range(len(cells)):
        if cells[place].imag <= _EMPTY:
            continue
        if previous >= 0:
            up_to, above = _gain(below, objective), _gain(known - below, objective)
            if max(up_to, above) > top:
                top = max(up_to, above)
                best.kind[feature] = UP_TO if up_to > above else ABOVE
                # Halfway across the bins that the rule's other conditions leave empty.
                best.cut[feature] = (previous + place - 1) // 2
        below += cells[place]
        previous = place
    best.gain[feature] = top


@inner
def _best_codes(feature: int, cells: Gradients, chosen: Flags, objective: Objective, best: BestTests) -> None:
    """Tries each set of the codes whose Newton step, gradient over curvature, is at least some code's."""
    present = 0
    for cell in cells:
        present += cell.imag > _EMPTY
    for pivot in cells:
        if pivot.imag <= _EMPTY:
            continue
        min_step = pivot.real / pivot.imag
        sums, count = 0j, 0
        for cell in cells:
            if cell.imag > _EMPTY and cell.real / cell.imag >= min_step:
                sums += cell
                count += 1
        gain = _gain(sums, objective) - objective.value_cost * (min(count, present - count) - 1)
        if count < present and gain > best.gain[feature]:
            best.gain[feature], best.kind[feature] = gain, AMONG
            # Values that no case here has go with the longer list, so that the shorter one is printed.
            for code, cell in enumerate(cells):
                seen = cell.imag > _EMPTY
                chosen[code] = cell.real / cell.imag >= min_step if seen else 2 * count > present


@kernel
def scan(bins: Bins, covered: Flags, gradients: Gradients, objective: Objective, best: BestTests) -> float:
    """Finds each feature's best further test of the covered cases, and returns the gain without one."""
    histogram, total = best.histogram, 0j
    histogram.fill(0j)
    for case in range(len(covered)):
        if covered[case]:
            gradient = gradients[case]
            total += gradient
            for entry in bins.entries[bins.row_starts[case] : bins.row_starts[case + 1]]:
                histogram[entry] += gradient
    for feature in range(len(bins.text)):
        start, end = bins.offsets[feature], bins.offsets[feature + 1]
        cells, rest = histogram[start:end], total
        for cell in cells:
            rest -= cell
        cells[bins.commonest[feature]] = rest
        missing = cells[-1]
        best.gain[feature], best.cut[feature] = -math.inf, 0
        if missing.imag > _EMPTY and (total - missing).imag > _EMPTY:
            absent, present = _gain(missing, objective), _gain(total - missing, objective)
            best.gain[feature] = max(absent, present)
            best.kind[feature] = MISSING if absent > present else PRESENT
        if bins.text[feature]:
            _best_codes(feature, cells[:-1], best.chosen[start:end], objective, best)
        else:
            _best_cut(feature, cells[:-1], total - missing, objective, best)
    return _gain(total, objective)
