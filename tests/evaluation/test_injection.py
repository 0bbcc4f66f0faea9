from string import ascii_lowercase

import pandas as pd
import pytest

from nsad.evaluation.anomalies import EVALUATION_ONLY_KINDS, NOLLE_KINDS
from nsad.evaluation.flows import choice, maybe, sequence
from nsad.evaluation.injection import inject
from nsad.evaluation.simulation import Process, Team, simulate
from nsad.log.eventlog import EventLog

KINDS = {**NOLLE_KINDS, **EVALUATION_ONLY_KINDS}
TEAMS = tuple(Team(letter, 2, {letter: 1}) for letter in ascii_lowercase)
STRAIGHT = "abcdefghij"


def simulated(flow, cases=200):
    return simulate(Process("X", TEAMS, flow), cases)[0]


def planted(kind, flow=None):
    """Each case as a word (a foreign step is "?"), with its zero-based labelled positions."""
    log, labels = inject(simulated(flow or sequence(*STRAIGHT)), 1, {kind: KINDS[kind]})
    assert set(labels["kind"]) == {kind}
    for index, positions in enumerate(labels["positions"]):
        word = "".join(step if len(step) == 1 else "?" for step in log.trace(index))
        yield word, [int(position) - 1 for position in positions.split()]


def without(word, positions):
    return "".join(letter for at, letter in enumerate(word) if at not in positions)


@pytest.mark.parametrize("kind, most", [("insert", 2), ("rework", 3)])
def test_added_events_are_exactly_the_labelled_ones(kind, most):
    cases = list(planted(kind))
    assert {len(positions) for _, positions in cases} == set(range(1, most + 1))
    for word, positions in cases:
        assert without(word, positions) == STRAIGHT
        assert all((word[at] in word[: positions[0]]) == (kind == "rework") for at in positions)


def test_a_skip_is_labelled_at_the_event_after_the_gap():
    for word, [at] in planted("skip"):
        assert word in (without(STRAIGHT, [at]), without(STRAIGHT, [at, at + 1]))


def test_an_early_step_is_labelled_where_it_is_and_where_it_is_missing():
    for word, [*moved, gap] in planted("early"):
        block = "".join(word[at] for at in moved)
        assert without(word[:gap], moved) + block + word[gap:] == STRAIGHT != word


def test_a_late_step_is_labelled_where_it_is_missing_and_where_it_is():
    for word, [gap, *moved] in planted("late"):
        block = "".join(word[at] for at in moved)
        assert word[:gap] + block + without(word, moved)[gap:] == STRAIGHT != word


@pytest.mark.parametrize("kind", ["attribute", "swapped staff"])
def test_wrong_staff_are_exactly_the_labelled_events(kind):
    log, labels = inject(simulated(sequence(*STRAIGHT)), 1, {kind: KINDS[kind]})
    for (_, case), positions in zip(log.events.groupby("case"), labels["positions"], strict=True):
        steps = zip(case["activity"], case["resource"], strict=True)
        wrong = [at for at, (step, who) in enumerate(steps, 1) if not who.startswith(step)]
        assert " ".join(map(str, wrong)) == positions != ""


@pytest.mark.parametrize("kind", ["swap", "reverse"])
def test_changes_in_place_touch_only_the_labelled_events(kind):
    for word, positions in planted(kind):
        assert without(word, positions) == without(STRAIGHT, positions)
        assert word[positions[0]] != STRAIGHT[positions[0]]
        assert [word[at] for at in positions] == [STRAIGHT[at] for at in positions[::-1]]


def test_a_spliced_case_is_labelled_where_it_leaves_the_process():
    for word, [at] in planted("splice"):
        assert STRAIGHT.startswith(word[:at]) and STRAIGHT.endswith(word[at:])


def test_a_merged_case_holds_two_whole_cases():
    for word, positions in planted("merge"):
        assert without(word, positions) == "".join(word[at] for at in positions) == STRAIGHT


def test_both_branches_means_an_exclusive_choice():
    flow = sequence("a", maybe(0.5, "b"), "c", choice((1, "x"), (1, "y")), "d")
    for word, positions in planted("both branches", flow):
        assert {word[at] for at in positions} == {"x", "y"}


def test_only_labelled_cases_change_and_time_keeps_the_planted_order():
    clean = simulated(sequence("a", maybe(0.5, "b"), *"cde", choice((1, "x"), (1, "y"))), 400)
    log, labels = inject(clean, 0.3, KINDS, seed=3)
    normal = (labels["kind"] == "normal").to_numpy()
    assert set(labels["kind"]) == {"normal", *KINDS} and normal.sum() == 280
    assert list(log.case_ids) == list(clean.case_ids) == list(labels["case"])
    kept, original = (each.take(normal.nonzero()[0]).events for each in (log, clean))
    assert kept.equals(original)
    assert log.events.groupby("case")["timestamp"].diff().min() > pd.Timedelta(0)


@pytest.mark.parametrize(("kind", "most_moved"), [("skip", 0), ("insert", 2), ("late", 4)])
def test_events_that_an_anomaly_does_not_touch_keep_their_times(kind, most_moved):
    """A step that is planted at an end takes that end's time, which moves one more."""
    clean = simulated(sequence(*STRAIGHT))
    log, _ = inject(clean, 1, {kind: KINDS[kind]})
    both = log.events.merge(clean.events, on=["case", "activity"])
    assert (both["timestamp_x"] != both["timestamp_y"]).groupby(
        both["case"]
    ).sum().max() <= most_moved


def test_a_change_that_gives_a_legitimate_trace_is_planted_only_on_request():
    clean = simulated(sequence("a", maybe(0.5, "b"), "c"))
    for legitimate, expected in [(None, False), ((), True)]:
        log, _ = inject(clean, 1, {"skip": KINDS["skip"]}, legitimate=legitimate)
        assert any(log.trace(index) == ["a", "c"] for index in range(len(log))) == expected


def test_a_case_that_no_kind_fits_stays_normal():
    bare = EventLog(simulated(sequence("a"), 5).events[["case", "activity"]])
    log, labels = inject(bare, 1, {kind: KINDS[kind] for kind in ("skip", "late", "attribute")})
    assert set(labels["kind"]) == {"normal"}
    assert log.events.equals(bare.events)
