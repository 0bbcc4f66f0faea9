import numpy as np
import pytest

from nsad.detection.thresholds import HEURISTICS

TWO_GROUPS = np.concatenate([np.linspace(0, 1, 700), np.linspace(7, 10, 300)])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Lowest plateau, left end", 1),
        ("Lowest plateau, middle", 4),
        ("Lowest plateau, right end", 7),
        ("Elbow, sharpest flattening", 1),
        ("Elbow, sharpest drop", 7),
    ],
)
def test_heuristics_find_the_gap_between_two_groups(name, expected):
    assert HEURISTICS[name](TWO_GROUPS) == pytest.approx(expected, abs=0.25)


@pytest.mark.parametrize("name", HEURISTICS)
def test_equal_scores_flag_nothing(name):
    assert HEURISTICS[name]([0.5] * 10) == 0.5


def test_a_nearly_clean_log_is_not_cut_within_its_noise():
    scores = np.append(np.linspace(0, 1e-6, 2000), 1)
    assert (scores > HEURISTICS["Lowest plateau, left end"](scores)).sum() == 1
