from dataclasses import replace

import numpy as np
import pytest

from nsad.detection.perspectives.people.perspective import People, total_workload, workload_of
from nsad.log.boundaries import export_cuts
from tests.detection.perspectives.timed_logs import found, log_from


def done_by(steps, *names):
    return [(step, {"resource": name}) for step, name in zip(steps, names, strict=True)]


def pairs(count, team, replace):
    rng = np.random.default_rng(0)
    names = np.array([f"P{number}" for number in range(team)])
    return [done_by("ab", *rng.choice(names, 2, replace)) for _ in range(count)]


def test_one_person_doing_both_is_found_where_a_team_avoids_it():
    table = found(People, log_from([*pairs(500, 6, False), done_by("ab", "P1", "P1")]))
    assert table[["cause", "position", "partner", "reason"]].T.to_dict("list") == {
        500: [
            "Not Responded Existence[a, b] | |same resource |",
            2,
            1,
            "P1 did both 'a' and 'b'. One person does both in 1 of 501 cases.",
        ]
    }


@pytest.mark.parametrize("team", [40, 150, 2500])
def test_it_is_no_finding_where_chance_explains_it(team):
    assert found(People, log_from(pairs(8000, team, True))).empty


def test_system_accounts_and_blanks_are_nobody():
    cases = [done_by("s", "System") + case for case in pairs(500, 6, False)]
    odd = [done_by("sab", "System", "System", "System"), done_by("sab", "System", None, None)]
    assert found(People, log_from([*cases, *odd])).empty


def test_work_passed_back_and_forth_goes_by_teams_where_the_log_names_them():
    def case(at, teams):
        return [("work", {"resource": f"P{at}-{n}", "org:group": t}) for n, t in enumerate(teams)]

    usual = [case(at, ["XY", "XYX", "XYZ"][at % 3]) for at in range(300)]
    table = found(People, log_from([*usual, case(0, "XYYXYXYZ"), case(0, "XYZXYZXYZ")]))
    assert list(table.index) == [300]
    assert table["reason"][300].startswith("The work was passed 5 times between X and Y.")


def test_a_new_name_has_one_cause_whatever_the_step():
    usual = pairs(300, 6, False)
    month = log_from([*usual, done_by("ab", "New", "P1"), done_by("ab", "P1", "New")])
    table = found(People, month, learnt=log_from(usual))
    assert table["cause"].to_dict() == {300: "New name: New", 301: "New name: New"}
    assert list(table["position"]) == [1, 2]


def test_a_new_name_is_nothing_where_new_names_come_all_the_time():
    usual = [
        done_by("ab", f"Customer {at}" if at % 25 == 0 else "Web", f"P{at % 3}")
        for at in range(300)
    ]
    assert found(People, log_from([done_by("ab", "New", "P1")]), learnt=log_from(usual)).empty


def test_a_newcomer_who_does_the_step_routinely_is_nothing_in_any_part_of_the_log():
    usual = pairs(300, 6, False)
    model = People.fit(log_from(usual), ())
    month = log_from([done_by("ab", "P1", "New")] * 40 + usual)
    part, rest = month.take(np.arange(2)), month.take(np.arange(2, len(month)))
    assert model.findings(month, export_cuts(month)).empty
    assert len(model.findings(part, export_cuts(part))) == 2
    told = replace(model, workload=total_workload([workload_of(part), workload_of(rest)]))
    assert told.findings(part, export_cuts(part)).empty
