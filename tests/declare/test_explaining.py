import numpy as np
import pandas as pd
import pytest

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule
from nsad.declare.mining.grouping import behaviours
from nsad.declare.mining.rule_table import mine
from tests.logs import log_of

CASES = 2000


def orders(board, on="every event", **columns):
    """The cases in `board` go to the board. Each column has a value for each case."""
    usual, rare = ["Order", "Check", "Pay"], ["Order", "Check", "Board", "Sign", "Pay"]
    log = log_of([rare if chosen else usual for chosen in board])
    for name, values in columns.items():
        column = pd.Series(values[log.traces.owners])
        log.events[name] = column.where((log.events["activity"] == on) | (on == "every event"))
    return log


def amounts(seed=0):
    return np.random.default_rng(seed).lognormal(8.5, 1.2, CASES).round(2)


def condition(log):
    [behaviour] = behaviours(log)
    return behaviour.condition


@pytest.mark.parametrize("on", ["every event", "Order"])
@pytest.mark.parametrize("seed", range(3))
def test_the_rule_to_tick_is_violated_by_the_same_path_at_a_small_amount(on, seed):
    amount = amounts(seed)
    amount[:5] = 900
    log = orders((amount > 50_000) | (amount == 900), on, amount=amount)
    [behaviour] = behaviours(log)
    assert behaviour.condition == "'Board' happens only when the amount is above 50,000.".replace(
        "Board", behaviour.rule.triggers[0]
    )
    verdicts = check(log, [behaviour.rule])
    assert (
        behaviour.violating.tolist() == np.flatnonzero(verdicts.violated[0]).tolist() == [*range(5)]
    )
    assert (verdicts.covered[0] == (amount > 50_000)).all()
    assert behaviour.rule in [parse_rule(text) for text in mine(log)["rule"][:2]]


def test_a_path_that_only_some_large_amounts_take():
    amount = amounts()
    board = (amount > 20_000) & (np.arange(CASES) % 4 == 0)
    assert condition(orders(board, amount=amount)).endswith("above 20,000.")


def test_a_limit_may_be_met_exactly_or_lie_above():
    amount = (amounts() // 100 + 1) * 100
    amount[:10] = 50_000
    assert condition(orders(amount >= 50_000, amount=amount)).endswith("at least 50,000.")
    assert condition(orders(amounts() < 500, amount=amounts())).endswith("below 500.")


def test_categories_explain_too():
    country = np.random.default_rng(0).choice(
        ["DE", "FR", "CH", "NO"], CASES, p=[0.6, 0.34, 0.03, 0.03]
    )
    board = np.isin(country, ["CH", "NO"]) & (np.arange(CASES) % 2 == 0)
    assert condition(orders(board, country=country)).endswith("the country is 'CH' or 'NO'.")


@pytest.mark.parametrize("size", [2, 3, 5, 40])
def test_unrelated_columns_explain_nothing(size):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        noise = {f"x{n}": rng.random(CASES) for n in range(4)}
        noise["branch"] = rng.integers(0, 300, CASES).astype(str).astype(object) + "b"
        assert not condition(orders(np.arange(CASES) < size, **noise))


def test_a_mere_tendency_is_no_condition():
    amount = amounts()
    board = np.random.default_rng(1).random(CASES) < np.where(amount > 5_000, 0.07, 0.01)
    assert not condition(orders(board, amount=amount))


def test_columns_that_restate_the_outcome_explain_nothing():
    board = np.arange(CASES) < 60
    kind = np.where(board, "x", "y")
    assert condition(orders(board, kind=kind))
    for log in (
        orders(board, "Pay", kind=kind),
        orders(board, "Board", amount=amounts()),
        orders(board, status=kind),
        orders(board, via=np.where(board, "board signature", "desk")),
        orders(board, fee=np.where(board, amounts(), 0)),
        orders(board, effort=3 + 2 * board + amounts() / 1e6),
    ):
        assert not condition(log)
