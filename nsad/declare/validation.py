"""Refuses rules that cannot mean what their author intended."""

from collections import deque
from collections.abc import Sequence

from rapidfuzz import fuzz
from rapidfuzz.process import extractOne
from rapidfuzz.utils import default_process

from nsad.declare.checking import check
from nsad.declare.conditions import ACTIVATION
from nsad.declare.rule import Rule
from nsad.declare.values import MISSING, Values
from nsad.errors import NsadError
from nsad.log.eventlog import EventLog

MAX_LISTED = 5
# Satisfiability is exponential at worst, so the search for a contradiction ends after this many
# automaton steps, about a second's worth.
SEARCH_STEPS = 1_000_000

_ANY_OTHER = ""  # stands for every activity that no rule names


def validate(log: EventLog, rules: Sequence[Rule]) -> None:
    """Raise if rules name unknown activities or columns, or contradict each other."""
    _refuse(_unknown_activities(log, rules), "activities")
    values = Values(log)
    objections = (values.objection(rule) or _never_filled(values, rule) for rule in rules)
    _refuse(list(filter(None, objections)), "rules")
    verdicts = check(log, rules)
    # A case that fulfils a rule and violates none proves that the rule fits with the others.
    proofs = verdicts.fulfilled & ~verdicts.violated.any(axis=0)
    # The search knows no values, and conditions can reconcile rules that would clash without them.
    search = _Search([rule for rule in rules if not rule.conditioned])
    # Rules that bind every case go first: if they clash, no other rule can be fulfilled either.
    for rule, proof in sorted(zip(rules, proofs, strict=True), key=lambda p: bool(p[0].triggers)):
        demand = _at_least(rule)
        if demand and not proof.any() and (others := search.contradicting(demand)):
            raise NsadError(
                f"These rules contradict each other. A case to which {_quoted(rule)} applies "
                f"cannot keep both it and {' together with '.join(map(_quoted, others))}. "
                "Withdraw one of them."
            )


def _quoted(rule: Rule) -> str:
    return f'"{rule.sentence.removesuffix(".")}" ({rule})'


def _at_least(rule: Rule) -> Rule | None:
    """A rule without conditions that every case fulfils which fulfils this one, if there is one."""
    if not rule.conditioned:
        return rule
    # A target that meets conditions is still a target.
    only_stricter = rule.links and rule.links[0].wanted and not rule.activation
    return Rule(rule.template, rule.activities) if only_stricter else None


def _refuse(problems: list[str], kind: str) -> None:
    if len(problems) > MAX_LISTED:
        problems[MAX_LISTED:] = [f"There are {len(problems) - MAX_LISTED} more such {kind}."]
    if problems:
        raise NsadError(" ".join(problems))


def _unknown_activities(log: EventLog, rules: Sequence[Rule]) -> list[str]:
    """A rule is activated by its activities alone, so this also finds those that never are."""
    known = set(log.activities)
    unknown = {name: rule for rule in rules for name in rule.activities if name not in known}
    problems = []
    for name, rule in unknown.items():
        problem = f"{rule} names '{name}', which is not an activity of this log"
        if rule.triggers and known.isdisjoint(rule.triggers):
            problem += ", so no case activates the rule"
        near = extractOne(
            name, log.activities, scorer=fuzz.WRatio, processor=default_process, score_cutoff=80
        )
        problems.append(f"{problem}. Did you mean '{near[0]}'?" if near else f"{problem}.")
    return problems


def _never_filled(values: Values, rule: Rule) -> str | None:
    """A column that is empty at each event where the rule reads it, so that no test can pass."""
    for field in (field for one in rule.conditions for field in one.fields):
        symbols = [
            link.trigger if field.event == ACTIVATION else link.target for link in rule.links
        ]
        names = [rule.activities[symbol] for symbol in symbols] or rule.activities
        codes = values.names(field.column)[0]
        if all((codes[values.events_of(name)] == MISSING).all() for name in names):
            return f"{rule} reads '{field.column}' at '{names[0]}', where this log never has one."
    return None


class _OutOfStepsError(Exception):
    pass


class _Search:
    """Looks for a trace that fulfils one rule and violates no other."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = rules
        self.steps_left = SEARCH_STEPS

    def contradicting(self, rule: Rule) -> list[Rule]:
        """Rules that together leave no way to fulfil this one, each of them needed; or none."""
        try:
            return self._narrow(rule, self._gather(rule))
        except _OutOfStepsError:
            return []

    def _gather(self, rule: Rule) -> list[Rule]:
        """Heed only the rules that the best trace so far violates, which keeps the search small."""
        heeded: list[Rule] = []
        while (trace := self._shortest_trace(rule, heeded)) is not None:
            self._spend(len(self.rules) * len(trace))
            broken = [r for r in self.rules if not r.automaton.accepts(map(r.symbol, trace))]
            if not broken:
                return []
            for other in broken:
                if self._shortest_trace(rule, [other]) is None:
                    return [other]
            heeded.append(broken[0])
        return heeded

    def _narrow(self, rule: Rule, others: list[Rule]) -> list[Rule]:
        for dropped in list(others):
            rest = [other for other in others if other != dropped]
            if self._shortest_trace(rule, rest) is None:
                others = rest
        return others

    def _shortest_trace(self, rule: Rule, others: list[Rule]) -> tuple[str, ...] | None:
        rules = [rule, *others]
        alphabet = [_ANY_OTHER, *dict.fromkeys(name for r in rules for name in r.activities)]
        automata = [r.automaton for r in rules]
        start = ((0,) * len(rules), not rule.triggers)
        queue: deque[tuple[tuple[int, ...], bool, tuple[str, ...]]] = deque([(*start, ())])
        seen = {start}
        while queue:
            states, activated, trace = queue.popleft()
            self._spend(len(rules) * len(alphabet))
            for name in alphabet:
                moved = tuple(
                    a.after([r.symbol(name)], state)
                    for r, a, state in zip(rules, automata, states, strict=True)
                )
                node = (moved, activated or name in rule.triggers)
                if node[1] and all(a.accepting[s] for a, s in zip(automata, moved, strict=True)):
                    return (*trace, name)
                doomed = any(a.doomed[s] for a, s in zip(automata, moved, strict=True))
                if not doomed and node not in seen:
                    seen.add(node)
                    queue.append((*node, (*trace, name)))
        return None

    def _spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise _OutOfStepsError
