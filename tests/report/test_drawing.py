from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playtype.report.charts.axis_scale import Scale
from playtype.report.charts.colours import GREY, class_groups, strategy_groups
from playtype.report.charts.lettering import width, wrap
from playtype.report.charts.number_formats import amount, share

# Machado, Oliveira and Fernandes (2009), at full severity, for linear RGB.
VISION = {
    "usual": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def xyz(colour, vision=VISION["usual"]):
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    return XYZ @ np.clip(vision @ linear, 0, 1) / XYZ.sum(axis=1)


def lab(colour, vision):
    light = xyz(colour, vision)
    x, y, z = np.where(light > 0.008856, np.cbrt(light), 7.787 * light + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION.values(), ids=VISION)
def test_colour_blind_readers_can_tell_the_colours_apart(vision):
    for groups, least in ((strategy_groups("abcdefghij"), 15), (class_groups("abcdefgh"), 12)):
        colours = [lab(colour, vision) for colour in (GREY, *(group.colour for group in groups))]
        assert min(np.linalg.norm(a - b) for a, b in combinations(colours, 2)) > least


def test_a_strategys_number_can_be_read_on_its_colour():
    for group in strategy_groups("abcdefghij"):
        dark, light = sorted(xyz(colour)[1] + 0.05 for colour in (group.colour, group.ink))
        assert light / dark >= 4.5


def test_ticks_are_round():
    def labels(*values, **options):
        return [text for _, text in Scale(values, 0, 100).ticks(**options)]

    assert labels(-0.25, 0.31) == ["−0.2", "−0.1", "0.0", "0.1", "0.2", "0.3"]
    assert labels(0, 1, percent=True) == ["0%", "20%", "40%", "60%", "80%", "100%"]
    assert labels(1, 3, whole=True) == ["1", "2", "3"]
    assert labels(0, 25_000)[-1] == "25,000"


@given(st.lists(st.floats(-1e300, 1e300), min_size=1, max_size=3))
def test_any_values_get_an_axis(values):
    scale = Scale(values, 10, 400)
    places, labels = zip(*scale.ticks(), strict=True)
    assert 2 <= len(set(labels)) == len(labels) <= 7
    assert all(a < b for a, b in pairwise(places))
    assert all(10 <= scale(value) <= 400 for value in values)


@given(st.text(max_size=300), st.integers(60, 420), st.integers(1, 3))
def test_wrapped_text_fits_and_keeps_its_end(text, room, most):
    lines = wrap(text, room, 13, most=most)
    assert len(lines) <= most
    assert all(width(line, 13) <= room + 1e-9 for line in lines)
    kept, whole = "".join("".join(lines).split()), "".join(text.split())
    assert kept == whole or (whole.startswith(kept.partition("…")[0]) and kept[-1] == whole[-1])


def test_rounding_never_claims_all_or_nothing():
    assert [share(value) for value in (1, 0.9999, 0.996, 0.5, 0)] == ["100%", "99.9%", "99.6%", "50%", "0%"]
    assert share(1e-7) == "< 0.01%"
    assert [amount(value) for value in (1e-6, -2.5, 1234.5, -0.0)] == ["1e−06", "−2.5", "1,234", "0"]
