"""What verdicts teach: which causes are wrong, and which are harmless."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from nsad.declare.rule import Rule
from nsad.detection.findings import RULE
from nsad.detection.perspectives.flow.blame import PLAINEST_FIRST
from nsad.detection.perspectives.flow.breaks import Break, cases_of
from nsad.detection.questions import MOST_TO_CLEAR, MOST_TO_FLAG, cost_in_verdicts
from nsad.detection.result import Result
from nsad.detection.settings import LossWeights
from nsad.feedback.lessons import Lessons
from nsad.feedback.verdicts import ANOMALY
from nsad.log.eventlog import Integers, Mask
from nsad.neural.verdict_axioms import Testimony, learn_causes

TELLING_SHARE = 0.1  # to break a rule that more cases break is less than a whole verdict against it
MOST_VERDICTS = 2000  # a verdict on a whole group teaches no more than one on a part of it


def draw_lessons(result: Result, verdicts: Mapping[int, str], weights: LossWeights) -> Lessons:
    """`result` holds the decisions but no earlier lessons, and `verdicts` are by case index."""
    if not verdicts:
        return Lessons()
    cases = np.array(sorted(verdicts))[:: -(-len(verdicts) // MOST_VERDICTS)]
    anomalous = np.array([verdicts[case] == ANOMALY for case in cases])
    usual = result.open_findings[result.open_findings["kind"] != RULE]
    judged = usual[usual["index"].isin(cases)]
    found = pd.crosstab(judged["index"], judged["cause"]).reindex(cases, fill_value=0) > 0
    breaks, suspects = _suspects(result, cases, anomalous, found)
    causes = found.columns.union(breaks.columns)
    flagging = usual["cause"].value_counts().reindex(causes, fill_value=0).to_numpy()
    breaking = np.array([suspects[c].broken if c in suspects else 0 for c in causes])
    telling = np.log(breaking.clip(1) / len(result.log)) / np.log(TELLING_SHARE)
    testimony = Testimony(
        anomalous,
        found.reindex(columns=causes, fill_value=False).to_numpy(bool),
        breaks.reindex(columns=causes, fill_value=False).to_numpy(bool) * telling.clip(0, 1),
        cost_in_verdicts(breaking - flagging, MOST_TO_FLAG),
        cost_in_verdicts(flagging, MOST_TO_CLEAR),
    )
    wrong, harmless = learn_causes(testimony, weights.reconstruction, weights.satisfiability)
    rules: list[Rule] = [suspects[cause].rule for cause in causes[wrong & (breaking > flagging)]]
    return Lessons(tuple(rules), tuple(causes[harmless]))


def _suspects(
    result: Result, cases: Integers, anomalous: Mask, found: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, Break]]:
    """By judged case and rule, whether the rule may be why; and a break of each rule.

    An anomaly with findings of its own points to those alone. Of the rules that the same cases
    point to, one is kept.
    """
    rules, assessment = result.assessment.explainer.habitual, result.assessment
    pointing: dict[str, set[int]] = {}
    examples: dict[str, Break] = {}
    for row, case in enumerate(cases_of(result.log, assessment.cuts, cases)):
        own = set(found.columns[found.iloc[row].to_numpy(bool)])
        for one in rules.all_broken_by(case):
            cause = str(one.rule)
            if not (anomalous[row] and result.flagged[cases[row]]) or cause in own:
                pointing.setdefault(cause, set()).add(row)
                examples[cause] = one
    kept: dict[frozenset[int], str] = {}
    for cause in sorted(examples, key=lambda cause: _preference(examples[cause], result)):
        if anomalous[list(pointing[cause])].any():
            kept.setdefault(frozenset(pointing[cause]), cause)
    columns = {cause: np.isin(np.arange(len(cases)), list(rows)) for rows, cause in kept.items()}
    return pd.DataFrame(columns, index=cases), examples


def _preference(one: Break, result: Result) -> tuple[float, ...]:
    """The firmest and widest rule first, in coarse steps so that the plainest of equals wins."""
    norms = result.assessment.explainer.flow
    places = norms.places
    plainness = (*PLAINEST_FIRST, one.template).index(one.template)
    merit = one.strength + np.log(one.expected / norms.cases) / 2
    apart = abs(places[one.activities[0]] - places[one.activities[-1]])
    return -merit + 0.05 * plainness + 0.01 * apart, plainness
