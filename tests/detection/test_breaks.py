"""What a finding about the flow says is so, in every order of tied events."""

from itertools import groupby, permutations, product

from hypothesis import given, settings
from hypothesis import strategies as st

from nsad.detection.perspectives.flow.blame import Naming, deviations
from nsad.detection.perspectives.flow.breaks import Case, UsualRules
from nsad.detection.perspectives.flow.norms import Norms
from nsad.detection.perspectives.flow.wording import describe
from tests.logs import log_of

TRACES = st.text("abcde", min_size=1, max_size=6)


def violates(rule, trace):
    return not rule.automaton.accepts(map(rule.symbol, trace))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(TRACES, min_size=1, max_size=3), TRACES, st.lists(st.booleans(), min_size=6))
def test_a_break_is_a_violation_in_every_order_and_is_counted_rightly(usual, trace, apart):
    learnt = usual * 10 + [trace]
    moments = tuple(sum(apart[: event + 1]) for event in range(len(trace)))
    ties = [
        [step for _, step in tie]
        for _, tie in groupby(zip(moments, trace, strict=True), lambda e: e[0])
    ]
    orders = [sum(parts, ()) for parts in product(*map(permutations, ties))]
    rules = UsualRules(Norms.learn(log_of(learnt)), 0.35)
    for one in rules.all_broken_by(Case(tuple(trace), moments)):
        by_its_neighbours = one.template in ("Not Chain Succession", "Not Init", "Not End")
        assert all(
            violates(one.rule, order) for order in ([trace] if by_its_neighbours else orders)
        )
        assert one.broken == sum(violates(one.rule, other) for other in learnt)


def blamed(usual, trace, **cut):
    rules = UsualRules(Norms.learn(log_of(usual * 300 + [trace])), 0.15)
    case = Case(tuple(trace), tuple(range(len(trace))), **cut)
    found = deviations(case, [9] * (len(trace) + 1), 1, rules, Naming())
    return {(str(one.named_by.rule), describe(one, rules.norms)[0]) for one in found}


def test_one_misplaced_step_is_one_finding_however_many_rules_it_breaks():
    assert blamed(["abcdef"], "aebcdf") == {("Precedence[b, e]", "order")}


def test_two_deviations_are_two_findings():
    assert blamed(["abcdef"], "acdeff") == {
        ("Precedence[b, c]", "missing"),
        ("Absence2[f]", "repeated"),
    }


def test_a_skipped_one_of_two_parallel_steps_is_named():
    assert blamed(["abcd", "acbd"], "acd") == {("Precedence[b, d]", "missing")}


def test_steps_that_are_missing_together_have_a_cause_of_their_own():
    assert blamed(["abcdef"], "adef") == {("Not Chain Succession[a, d]", "missing")}
    assert blamed(["abcdef"], "abc") == {("Not End[c]", "missing")}


def test_what_the_export_cut_off_is_not_missing():
    assert blamed(["abcdef"], "abc", still_running=True) == set()
    assert blamed(["abcdef"], "cdef", already_begun=True) == set()


def test_a_repetition_is_marked_where_it_repeats_even_if_the_first_is_the_misplaced_one():
    rules = UsualRules(Norms.learn(log_of(["abcde"] * 300 + ["adbcde"])), 0.05)
    [found] = deviations(Case(tuple("adbcde"), tuple(range(6))), [9] * 7, 1, rules, Naming())
    assert (str(found.named_by.rule), found.event) == ("Absence2[d]", 4)
