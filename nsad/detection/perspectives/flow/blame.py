"""From the many rules that a case breaks to the few things that went wrong in it.

One misplaced event breaks a dozen rules. So suspects are blamed one by one, each taking all the
breaks that it explains: an event, a missing step, a transition, or a stretch of rare steps. The
network says which suspects matter, and the counts alone say what they are called.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nsad.detection.perspectives.flow.breaks import (
    FEWEST_CASES,
    NEGLIGIBLE_SHARE,
    Break,
    Case,
    UsualRules,
)
from nsad.detection.perspectives.flow.norms import Norms

# Of the rules that name a deviation about as sharply as any, the earliest here reads best.
PLAINEST_FIRST = (
    *("Absence", "Not Co-Existence", "Precedence", "Not Response", "Response"),
    *("Alternate Precedence", "Alternate Response", "Responded Existence", "Existence"),
)


@dataclass(frozen=True)
class Naming:
    """The constants that choose causes. A model keeps them, so that its causes never change."""

    usual: float = 0.05  # a rule that more cases break is named only if no other is broken
    habitual: float = 0.35  # and one that still more break is no rule at all
    strict: float = 0.02  # a rule this firm is a deviation of its own, even beside another
    rare: float = 0.01  # of cases: a step this seldom may be the oddity itself
    few: int = 20  # cases: too few to say where a step usually stands
    regular: float = 0.4  # of a step's cases share a neighbour, unless the step is a stray
    near_largest: float = 0.7  # of a case's largest error: smaller ones need no explaining
    wide: float = 0.8  # of the cases of the widest rule: a narrower one would split a cause
    slack: float = 1.0  # in log odds: how much sharpness a plainer rule may give up


@dataclass(frozen=True)
class Deviation:
    named_by: Break
    event: int  # for a gap, the event after it
    doubt: float
    lacking: tuple[str, ...] = ()  # the steps that are missing at that place


@dataclass
class _Suspect:
    event: int
    breaks: list[Break]
    rows: set[int]  # where the network would show it; row i is the way into event i
    handicap: float = 0.0
    excuses: list[Break] = field(default_factory=list)  # explained too, without naming it


def deviations(
    case: Case, doubts: Sequence[float], limit: float, usual: UsualRules, naming: Naming
) -> list[Deviation]:
    """`doubts` has the network's error for each event and for the end. Those over `limit` count."""
    if max(doubts) > limit and any(_is_new_ground(s, usual.norms, naming) for s in case.events):
        # Too few cases have taught the network this path for it to tell what else is wrong here.
        least = (limit + max(doubts)) / 2
        doubts = [max(doubt, least) for doubt in doubts]
    doubted = {row for row, doubt in enumerate(doubts) if doubt > limit}
    steps = {case.step(event) for row in doubted for event in (row - 1, row)} & case.events.keys()
    breaks = usual.broken_by(case, steps)
    suspects = [
        *_rare_stretches(case, breaks, usual, naming),
        *_events(breaks),
        *_gaps(case, breaks, doubts, usual),
        *_transitions(case, doubted, usual, naming),
    ]
    suspects = [suspect for suspect in suspects if suspect.rows & doubted or _is_glaring(suspect)]
    found, explained, claimed = [], set[Break](), set[int]()
    while suspects:
        chosen = max(suspects, key=_gain)
        name = _plainest(chosen.breaks, usual.norms, naming)
        lacking = (name.missing,) if name.missing else ()
        sure = _is_glaring(chosen) or _stands_alone(name, naming)
        doubt = max(doubts) if sure else max(doubts[row] for row in chosen.rows)
        event = name.event if name.times > 1 else chosen.event  # it is the later one that repeats
        found.append(Deviation(name, event, doubt, lacking))
        explained.update(chosen.breaks, chosen.excuses)
        claimed |= chosen.rows
        for suspect in suspects:
            own_doubt = bool(suspect.rows & doubted - claimed)
            suspect.breaks = [
                one
                for one in suspect.breaks
                if one not in explained and (own_doubt or _stands_alone(one, naming))
            ]
        suspects = [suspect for suspect in suspects if suspect.breaks]
    return list(_with_gaps_joined(found, case, usual))


def _is_new_ground(step: str, norms: Norms, naming: Naming) -> bool:
    return norms.having(step) <= min(naming.few, naming.habitual * norms.cases)


def _gain(suspect: _Suspect) -> tuple[float, int]:
    sharpest = max(one.strength for one in suspect.breaks)
    return sharpest + math.log(len(suspect.breaks)) / 2 - suspect.handicap, suspect.event


def _is_glaring(suspect: _Suspect) -> bool:
    """Beside one oddity the network may overlook another, which allowing the first would hide."""
    return any(
        one.template in PLAINEST_FIRST
        and (one.template, one.times) != ("Absence", 1)
        and max(one.broken, 1) <= NEGLIGIBLE_SHARE * one.expected
        for one in suspect.breaks
    )


def _stands_alone(one: Break, naming: Naming) -> bool:
    if one.template == "Absence" and one.times == 1:
        return one.broken <= naming.few
    return one.template in PLAINEST_FIRST and one.broken <= naming.strict * one.expected + 1


def _plainest(breaks: list[Break], norms: Norms, naming: Naming) -> Break:
    """Of the sharp and widely kept rules the nearest, so that like cases get one cause."""

    def preference(one: Break) -> tuple[object, ...]:
        plainness = PLAINEST_FIRST.index(one.template)
        passed = math.inf if one.partner is None else abs(one.event - one.partner)
        apart = abs(norms.places[one.activities[0]] - norms.places[one.activities[-1]])
        narrow = one.expected < naming.wide * widest
        if one.template in ("Absence", "Not Co-Existence"):
            return False, 0, plainness, apart, one.activities
        return narrow and not one.missing, passed, plainness, narrow, apart, one.activities

    least = max(one.strength for one in breaks) - naming.slack
    sharp = [one for one in breaks if one.strength >= least]
    widest = max(one.expected for one in sharp)
    return min(sharp, key=preference) if len(sharp) > 1 else sharp[0]


def _events(breaks: list[Break]) -> Iterator[_Suspect]:
    involving = defaultdict[int, list[Break]](list)
    for one in breaks:
        for event in () if one.missing else _events_of(one):
            involving[event].append(one)
    for event, own in involving.items():
        rows = {event, event + 1}
        if all(one.template != "Absence" for one in own):  # a move shows where it left, too
            passed = [
                at for one in own if one.template != "Not Co-Existence" for at in _events_of(one)
            ]
            rows |= {min(passed, default=event), max(passed, default=event) + 1}
        yield _Suspect(event, own, rows)


def _events_of(one: Break) -> list[int]:
    return [one.event] if one.partner is None else [one.event, one.partner]


def _gaps(
    case: Case, breaks: list[Break], doubts: Sequence[float], usual: UsualRules
) -> Iterator[_Suspect]:
    lacking = defaultdict[str, list[Break]](list)
    for one in breaks:
        if one.missing:
            lacking[one.missing].append(one)
    for missing, own in lacking.items():
        before = [at[0] + 1 for step, at in case.events.items() if usual.orders(step, missing)]
        after = [at[-1] for step, at in case.events.items() if usual.orders(missing, step)]
        before += [one.event + 1 for one in own if one.template == "Response"]
        after += [one.event for one in own if one.template == "Precedence"]
        first, last = sorted((max(before, default=0), min(after, default=len(case.steps))))
        going = usual.norms.going
        *_, row = max(
            (going(case.step(at - 1), missing) + going(missing, case.step(at)), doubts[at], at)
            for at in range(first, last + 1)
        )
        yield _Suspect(row, own, {row, min(row + 1, len(case.steps))})


def _transitions(
    case: Case, doubted: set[int], usual: UsualRules, naming: Naming
) -> Iterator[_Suspect]:
    for row in doubted:
        tied = case.tied_with(row)
        for event in {tied.start, tied.stop} if len(tied) > 1 else {row}:
            if odd := usual.odd_transition(case, event):
                yield _Suspect(event, [odd], {row, event}, naming.slack)


def _rare_stretches(
    case: Case, breaks: list[Break], usual: UsualRules, naming: Naming
) -> Iterator[_Suspect]:
    """A step that few cases have, with the rare steps that it usually leads to.

    With more than a few cases it is blamed only in its usual place, and as a last resort.
    """
    stretch, norms, lenient = None, usual.norms, usual.share > naming.usual
    for event, step in enumerate(case.steps):
        cases = norms.having(step)
        before, after = case.step(event - 1), case.step(event + 1)
        neighbours = [*norms.ways_in[step].values(), *norms.ways_out[step].values()]
        stray = cases == 0 or (
            FEWEST_CASES <= cases <= naming.usual * norms.cases
            and max(neighbours) < naming.regular * cases
        )
        if not (stray or cases <= naming.rare * norms.cases or _is_new_ground(step, norms, naming)):
            stretch = None
            continue
        came = norms.going(before, step)
        if stretch and not stray and norms.going(before, after) <= came:
            stretch.rows.add(event + 1)
        elif stray or cases <= naming.few or (lenient and came >= naming.regular * cases):
            rare = Break("Absence", (step,), event, cases, norms.cases)
            its_own = [one for one in breaks if stray and step in one.activities]
            handicap = -math.inf if stray else 0  # it goes before all that it drags along
            stretch = _Suspect(event, [rare], {event, event + 1}, handicap, its_own)
            yield stretch
            stretch = None if stray else stretch


def _with_gaps_joined(found: list[Deviation], case: Case, usual: UsualRules) -> Iterator[Deviation]:
    """Steps that are missing together are one deviation, with another cause than each alone."""
    gaps = defaultdict[int, list[Deviation]](list)
    for one in found:
        if one.lacking:
            gaps[one.event].append(one)
        else:
            yield one
    for event, here in gaps.items():
        if len(here) > 1 and (odd := usual.odd_transition(case, event)):
            lacking = sorted((one.lacking[0] for one in here), key=usual.norms.places.__getitem__)
            yield Deviation(odd, event, here[0].doubt, tuple(lacking))
        else:
            yield from here
