import pandas as pd
import pytest

from nsad.ui.shared.charts import support_and_confidence


@pytest.mark.parametrize("spots", [[], [(0.002, 1)], [(0, 0), (1, 1)]])
def test_the_rule_chart_shows_every_rule_and_only_possible_shares(spots):
    rules = pd.DataFrame(spots, columns=["support", "confidence"], dtype=float)
    layout = support_and_confidence(rules, rules["support"] > 0.5).layout
    for axis, shares in [(layout.xaxis, rules["support"]), (layout.yaxis, rules["confidence"])]:
        low, high = axis.range
        assert 0 <= low < high <= 1 and shares.between(low, high).all()
