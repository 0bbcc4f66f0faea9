import numpy as np
import pytest

from nsad.declare.limits import Measured
from nsad.ui.rules.breaches import limit_histogram


@pytest.mark.parametrize("limit", [-5, 0, 3, 90, 1e9])
@pytest.mark.parametrize("values", [[3], [0, 0], [*range(300), 1e6], [-1e6, *range(300)]])
def test_every_value_is_in_a_bar_on_its_own_side_of_the_limit(values, limit):
    values = np.array(values, float)
    [bars] = limit_histogram(Measured("days", values, np.arange(len(values)), (limit,))).data
    centres, counts = np.array(bars.x), np.array(bars.y)
    assert counts[centres < limit].sum() == (values <= limit).sum()
    assert counts[centres > limit].sum() == (values > limit).sum()
    assert len(counts) < 50
