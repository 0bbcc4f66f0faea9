import numpy as np
import pandas as pd

from nsad.declare.mining.proposals import proposals
from tests.logs import log_of


def claims(cases=400):
    """Approved within 4.5 days by someone else, then booked at once by a machine."""
    rng, log = np.random.default_rng(0), log_of([["Claim", "Approve", "Book"]] * cases)
    waits = rng.uniform(0, 4.5, cases)
    waits[:2] = 40
    days = np.arange(cases)[:, None] + np.stack([0 * waits, waits, waits], axis=1)
    claimant = rng.integers(0, 6, cases)
    approver = (claimant + rng.integers(1, 6, cases)) % 6
    approver[-3:] = claimant[-3:]
    log.events["timestamp"] = pd.to_datetime(days.ravel(), unit="D")
    log.events["resource"] = np.stack([claimant, approver, 0 * waits + 9], axis=1).ravel()
    return log


def test_proposes_a_round_deadline_and_four_eyes_with_their_counts():
    assert [(p.kind, str(p.rule), p.fulfilled, p.violated) for p in proposals(claims())] == [
        ("deadline", "Response[Claim, Approve] | | |0,5,d", 398, 2),
        ("four eyes", "Not Responded Existence[Claim, Approve] | |same resource |", 397, 3),
    ]


def test_a_few_cases_or_a_log_of_steps_alone_get_none():
    assert proposals(claims(20)) == proposals(log_of(["ab"] * 100)) == []
