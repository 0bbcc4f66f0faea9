import numpy as np

from nsad.detection.perspectives.amounts.perspective import Amounts
from tests.detection.perspectives.timed_logs import found, log_from

SIZES = np.random.default_rng(0).lognormal(6, 0.7, 600).round(2)


def claim(claimed, paid):
    return [("Claim", {"claimed": claimed}), ("Check", {}), ("Pay", {"paid": paid})]


def test_paying_more_than_was_claimed_breaks_a_relation():
    usual = [claim(size, size * (1 if at % 3 else 0.8)) for at, size in enumerate(SIZES)]
    table = found(Amounts, log_from([*usual, claim(400, 410.5)]), ["claimed", "paid"])
    assert table[["cause", "position", "partner", "reason"]].T.to_dict("list") == {
        600: [
            "Not Response[Claim, Pay] | |T.paid > A.claimed |",
            3,
            1,
            "At 'Pay', paid was 410.5, above 400 (claimed at 'Claim'). "
            "That happens in 1 of 601 cases.",
        ]
    }


def test_amounts_of_different_sizes_are_not_related():
    usual = [claim(size, fee) for size, fee in zip(SIZES, SIZES[::-1] / 9, strict=True)]
    assert found(Amounts, log_from(usual), ["claimed", "paid"]).empty


def test_an_extreme_case_attribute_is_named_once_and_text_is_read_as_numbers():
    cases = ([(step, {"amount": str(size)}) for step in "abc"] for size in [*SIZES, 9e5, -300])
    table = found(Amounts, log_from(cases), ["amount"])
    assert table["cause"].to_dict() == {
        600: "Absence[a] |A.amount > 5000 |",
        601: "Absence[a] |A.amount < 5 |",
    }


def test_a_usual_amount_is_extreme_at_a_step_for_small_ones():
    def case(size, step):
        return [(name, {"amount": size}) for name in ("Claim", step)]

    usual = [case(size, "Auto") for size in SIZES] + [case(size * 40, "Review") for size in SIZES]
    table = found(Amounts, log_from([*usual, case(30_000, "Auto")]), ["amount"])
    assert table["cause"].to_dict() == {1200: "Absence[Auto] |A.amount > 5000 |"}


def test_an_amount_that_changes_on_the_way_is_found():
    cases = [[(step, {"amount": size}) for step in "abc"] for size in SIZES]
    cases[7][2][1]["amount"] += 1
    table = found(Amounts, log_from(cases), ["amount"])
    assert table["cause"].to_dict() == {7: "Not Response[a, c] | |T.amount > A.amount |"}


def test_zero_is_usual_where_some_cases_owe_nothing():
    cases = ([("a", {"fee": size * bool(at % 80)})] for at, size in enumerate(SIZES))
    assert found(Amounts, log_from(cases), ["fee"]).empty
