import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LEFT_HALF, write_zones

from gapcount.datasets.zones import read_zones
from gapcount.misc.errors import Refusal

SIZE = (48, 64)
U_SHAPE = [[10, 10], [20, 10], [20, 30], [40, 30], [40, 10], [50, 10], [50, 48], [10, 48]]


def zone_of(points, closed=True):
    return read_zones(write_zones("z.json", a=points), closed).zones[0]


@pytest.mark.parametrize(
    ("feet", "inside"),
    [
        ((15, 20), True),
        ((30, 20), False),  # in the hollow
        ((10, 20), True),  # on the boundary
        ((30, 48), True),
        ((30, 500), True),  # below the frame
        ((5, 500), False),
    ],
)
def test_a_concave_zone(feet, inside):
    assert zone_of(U_SHAPE).contains(np.array([feet]), SIZE).tolist() == [inside]


def test_edges_can_be_outside():
    feet = np.array([(10, 20), (30, 500), (15, 20)])
    assert zone_of(U_SHAPE, closed=False).contains(feet, SIZE).tolist() == [False, False, True]


def test_a_zone_drawn_to_the_last_pixel_holds_feet_below_the_frame():
    zone = zone_of([[0, 20], [63, 20], [63, 47], [0, 47]])
    assert zone.contains(np.array([(70, 60)]), SIZE).all()


@given(st.integers(0, 1000), st.sampled_from([0.5, 1, 30]))
def test_containment_is_opencvs_at_any_resolution(seed, scale):
    feet = np.random.default_rng(seed).uniform(0, SIZE[::-1], (30, 2))
    expected = [cv2.pointPolygonTest(np.float32(U_SHAPE), point, False) >= 0 for point in feet]
    size = int(48 * scale), int(64 * scale)
    assert zone_of(U_SHAPE).contains(feet * scale, size).tolist() == expected


def test_overlapping_zones_count_each_by_itself():
    zones = read_zones(write_zones("z.json", a=LEFT_HALF, b=U_SHAPE)).zones
    assert [zone.contains(np.array([(15, 20), (5, 5)]), SIZE).sum() for zone in zones] == [2, 1]


@pytest.mark.parametrize(
    ("points", "fault"),
    [
        ([[0, 0], [20, 20], [20, 0], [0, 20]], "crosses itself"),
        ([[0, 0], [10, 10], [20, 20]], "has no area"),
        ([[0, 0], [10, 10]], "has no area"),
        ([[100, 100], [120, 100], [120, 120]], "lies off the frame"),
        ([[0, 0], [float("nan"), 1], [5, 5]], "has a point that is not a number"),
    ],
)
def test_a_bad_zone_is_named(points, fault):
    with pytest.raises(Refusal, match=f"'a' {fault}"):
        zone_of(points)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_rectangle_in_any_of_windows_encodings(encoding):
    shape = {"label": "café", "shape_type": "rectangle", "points": [[32, 48], [0, 0]]}
    content = {"imageWidth": 64, "imageHeight": 48, "shapes": [shape]}
    Path("z.json").write_text(json.dumps(content, ensure_ascii=False), encoding)
    [zone] = read_zones(Path("z.json")).zones
    assert (zone.name, zone.area.bounds) == ("café", (0, 0, 0.5, 1))


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"shapes": 3}', "[" * 10_000])
def test_a_file_that_is_not_labelme(text):
    Path("z.json").write_text(text)
    with pytest.raises(Refusal, match=r"z.json is not"):
        read_zones(Path("z.json"))
