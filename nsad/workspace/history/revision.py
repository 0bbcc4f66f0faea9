"""One change to a project's history, worked out in memory and then stored in one transaction."""

import sqlite3
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from nsad.analysis.follow_up import CLOSED, NO_EXPORT, OPEN, RESOLVED, follow
from nsad.log.eventlog import RESOURCE, EventLog, Mask
from nsad.log.gaps import Gap, gaps_between
from nsad.log.merging import Merged
from nsad.log.window import DUSK, Window
from nsad.progress import OnProgress
from nsad.workspace.history.case_store import CaseStore
from nsad.workspace.history.finding_store import FindingStore
from nsad.workspace.history.scorer import HistoryScorer, days_of
from nsad.workspace.history.staffing import NewcomerStore, Staffing
from nsad.workspace.history.state import HistoryState, Receipt, fold, span_of
from nsad.workspace.records import LogEntry

ARRIVING = -1  # stands for an export's id until it is stored


@dataclass(eq=False)
class Revision:
    """It holds only the cases that the change can touch, unless it is `whole`."""

    scorer: HistoryScorer
    state: HistoryState
    whole: bool
    log: EventLog
    findings: pd.DataFrame  # of those cases
    due: pd.Index  # the ids of cases to look at again even if they do not change
    receipts: dict[int, Receipt]  # by export, oldest first
    refolded: bool = False
    merged: Merged | None = None
    people: list[str] = field(default_factory=list)  # whom the export puts in another light
    days: pd.Series = field(default_factory=lambda: pd.Series(dtype=int))  # cases gained, by day
    next_look: pd.Series = field(default_factory=lambda: pd.Series(dtype=np.int64))  # by case id

    @classmethod
    def begin(
        cls,
        scorer: HistoryScorer,
        state: HistoryState,
        connection: sqlite3.Connection,
        entries: list[LogEntry],
        export: EventLog | None,
        whole: bool,
        people: list[str],
    ) -> "Revision":
        """`people` are those whose cases need another look."""
        cases, findings = CaseStore(connection), FindingStore(connection)
        receipts = {entry.id: Receipt.from_json(entry.receipt) for entry in entries}
        if state.exports != list(receipts):
            log, receipts = fold(entries, connection)
            known = findings.all()
            window, staffing = Window.of(log), Staffing.of(log)
            state = replace(state, basis="", window=window.to_json(), staffing=staffing.to_json())
            known = known[known["case"].isin(log.case_ids)]
            days = days_of(log).value_counts()
            return cls(scorer, state, True, log, known, log.case_ids[:0], receipts, True, days=days)
        window = Window.from_json(state.window) | (Window.of(export) if export else Window())
        due = cases.due(window.last if window else 0) + NewcomerStore(connection).cases_of(people)
        if redecided := {cause for cause, _ in state.allowed.items() ^ scorer.allowed.items()}:
            due += findings.of_causes(redecided)["case"].tolist()
        if state.verdicts != verdict_revision(connection):
            due += [id for (id,) in connection.execute("SELECT case_id FROM verdict_cases")]
            due += findings.closed()["case"].tolist()
        if whole or state.basis != scorer.basis:
            return cls(scorer, state, True, cases.whole(), findings.all(), pd.Index(due), receipts)
        ids = due + (export.case_ids.tolist() if export else [])
        return cls(
            scorer, state, False, cases.load(ids), findings.of_cases(ids), pd.Index(due), receipts
        )

    @property
    def window(self) -> Window:
        return Window.from_json(self.state.window)

    @property
    def gaps(self) -> list[Gap]:
        spans = [receipt.span for receipt in self.receipts.values() if receipt.span]
        return gaps_between(spans, self.window)

    def catch_up(self, on_progress: OnProgress) -> None:
        """Scores everything anew if the model or the decisions have changed."""
        if self.state.basis != self.scorer.basis:
            self.state = replace(self.state, basis=self.scorer.basis, pinned=self.scorer.pinned())
            self.score(np.ones(len(self.log), bool), on_progress)

    def take_in(self, merged: Merged, export: EventLog) -> bool:
        """Whether the window moved in a way that concerns every case: not just on."""
        old = self.log.take(np.flatnonzero(merged.changed[: len(self.log)]))
        new = merged.log.take(np.flatnonzero(merged.changed))
        before = self.window
        window = (before | Window.of(new)) - Window.of(old)
        gained = days_of(new).value_counts().sub(days_of(old).value_counts(), fill_value=0)
        self.days = self.days.add(gained, fill_value=0) if len(self.days) else gained
        self.log, self.merged = merged.log, merged
        met = self.findings["case"].isin(export.case_ids) & (self.findings["state"] == OPEN)
        self.findings.loc[met, "met_by"] = ARRIVING
        staffed = Staffing.from_json(self.state.staffing)
        staffing = staffed.replacing(old, new)
        self.people = staffing.judged_otherwise(staffed, self.scorer.detector)
        self.state = replace(self.state, window=window.to_json(), staffing=staffing.to_json())
        self.receipts[ARRIVING] = Receipt(span_of(export), merged.changes)
        return bool(window) and (window.first != before.first or window.last < before.last)

    def affected(self) -> Mask:
        """The cases that changed, or that time or a verdict may have caught up with."""
        now = self.window.last if self.window else 0
        scored, ids = self.next_look, self.log.case_ids
        due = ids.isin(self.due) & ~ids.isin(scored.index)
        if self.merged is None:
            return due
        if self.people:
            due[self.log.traces.owners[self.log.events[RESOURCE].isin(self.people)]] = True
        return due | ids.isin(scored.index[scored < now]) | self.merged.changed

    def score(self, among: Mask, on_progress: OnProgress) -> None:
        if not among.any():
            return
        cases = np.flatnonzero(among)
        log = self.log if among.all() else self.log.take(cases)
        seen, due = self.scorer.findings(log, self.state, self.gaps, on_progress)
        if among.all() and self.whole:
            self.state = replace(self.state, former=self.scorer.former_ways(seen, days_of(log)))
        usual_until = pd.to_datetime(seen["cause"].map(self.state.former))
        seen.loc[seen["day"] < usual_until, "state"] = CLOSED
        concerned = self.findings["case"].isin(log.case_ids)
        changed = rewritten = np.zeros(len(log), bool)
        if self.merged:
            changed, rewritten = self.merged.changed[cases], self.merged.rewritten[cases]
        by = ARRIVING if self.merged else NO_EXPORT
        followed = follow(self.findings[concerned], seen, log, changed, rewritten, by)
        self.findings = pd.concat([self.findings[~concerned], followed], ignore_index=True)
        earlier = self.next_look[~self.next_look.index.isin(log.case_ids)]
        self.next_look = pd.concat([earlier, pd.Series(due, log.case_ids)])

    def receipt(self) -> Receipt:
        """Of the export that was taken in."""
        cases = {
            status: rows["case"].nunique()
            for status, rows in by_status(self.findings, ARRIVING).items()
        }
        return replace(self.receipts[ARRIVING], cases=cases)

    def store(self, connection: sqlite3.Connection, export: int | None) -> None:
        cases = CaseStore(connection)
        if self.refolded:
            cases.clear()
            cases.save(self.log)
            for id, receipt in self.receipts.items():
                connection.execute("UPDATE logs SET receipt = ? WHERE id = ?", [receipt.json, id])
        elif self.merged:
            cases.save(self.log.take(np.flatnonzero(self.merged.changed)))
        cases.count_days(self.days)
        if len(self.next_look):
            NewcomerStore(connection).note(self.log, self.scorer.detector, afresh=self.whole)
        looks = self.next_look.tolist()
        cases.set_due(self.next_look.index, [None if look == DUSK else look for look in looks])

        ids = [id if id != ARRIVING else export for id in self.receipts]
        findings = self.findings.copy()
        for column in ("raised_by", "met_by"):
            findings[column] = findings[column].replace(ARRIVING, export or NO_EXPORT)
        # What only an export that was taken back has raised, never was.
        findings = findings[
            findings["raised_by"].isin([NO_EXPORT, *ids]) | (findings["state"] == OPEN)
        ]
        FindingStore(connection).replace(
            None if self.whole else self.log.case_ids.tolist(), findings
        )
        self.state = replace(
            self.state, exports=ids, allowed=self.scorer.allowed, revision=self.state.revision + 1
        )
        self.state.write(connection)


def by_status(findings: pd.DataFrame, export: int) -> dict[str, pd.DataFrame]:
    """The findings that this export raised, met again in a case that it holds, or resolved."""
    raised, met = (findings[column] == export for column in ("raised_by", "met_by"))
    standing = findings["state"] == OPEN
    return {
        "new": findings[standing & raised],
        "recurring": findings[standing & met & ~raised],
        "resolved": findings[(findings["state"] == RESOLVED) & met],
    }


def verdict_revision(connection: sqlite3.Connection) -> list[int | None]:
    return list(connection.execute("SELECT max(id), count(*) FROM verdicts").fetchone())
