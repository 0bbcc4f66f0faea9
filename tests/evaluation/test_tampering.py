import numpy as np
import pandas as pd
import pytest

from nsad.evaluation import processes, tampering
from nsad.evaluation.anomalies import merge
from nsad.evaluation.injection import all_normal, inject
from nsad.evaluation.simulation import simulate
from nsad.log.eventlog import OFFSET, EventLog
from nsad.log.read.options import ReadOptions

LOG = simulate(processes.claims(), 400)[0]


def waits(events):
    return events["timestamp"].diff().dt.total_seconds()


@pytest.mark.parametrize(
    ("change", "shows"),
    [
        (tampering.slow("Close claim"), lambda case, at: waits(case)[at] > 5 * 86400),
        (tampering.forgotten(), lambda case, at: waits(case)[at] > 40 * 86400),
        (tampering.rushed(), lambda case, at: 0 < waits(case)[at] <= 30),
        (tampering.inflated(["claimed", "paid"]), lambda case, at: case["claimed"].min() > 100_000),
        (
            tampering.exceeding("paid", "claimed"),
            lambda case, at: case["paid"][at] > case["claimed"][0],
        ),
        (
            tampering.same_person("Register claim", "Approve claim"),
            lambda case, at: case["resource"][at] == case["resource"][0],
        ),
        (tampering.ping_pong, lambda case, at: case["resource"][at - 6 : at + 1].nunique() == 2),
        (tampering.stranger("Close claim"), lambda case, at: "Stranger" in case["resource"][at]),
    ],
)
def test_labels_are_true_and_other_cases_stay_as_they_were(change, shows):
    log, labels = tampering.tamper(all_normal(LOG), {"odd": change}, 5)
    odd, normal = (np.flatnonzero(labels["kind"] == kind) for kind in ("odd", "normal"))
    assert len(odd) == 5 and log.events["activity"].equals(LOG.events["activity"])
    assert log.take(normal).events.to_csv() == LOG.take(normal).events.to_csv()
    for index in odd:
        case = log.take(np.array([index])).events
        assert shows(case, int(labels["positions"][index]) - 1)
        assert case["timestamp"].is_monotonic_increasing


def test_the_simulator_keeps_its_promises_about_money_and_batches():
    by_case = LOG.events.groupby("case")[["claimed", "paid"]].max().dropna()
    assert (by_case["paid"] <= by_case["claimed"]).all()
    runs = LOG.events.loc[LOG.events["activity"] == "Pay claim", "timestamp"]
    assert set(runs.dt.strftime("%a %H:%M")) == {"Fri 16:59"}


def test_injection_keeps_options_case_attributes_and_the_offset_of_each_time():
    summer = LOG.events["timestamp"] > LOG.events["timestamp"].median()
    events = LOG.events.assign(**{OFFSET: pd.to_timedelta(summer.astype(int), "h")})
    log, _ = inject(EventLog(events, options=ReadOptions(case="Claim")), 0.2, {"merge": merge})
    assert log.options.case == "Claim"
    assert log.events.groupby("case")["claimed"].nunique().max() == 1
    assert log.events.groupby("case")[OFFSET].diff().min() >= pd.Timedelta(0)
