"""A project's register: the decisions in force, and those that were withdrawn."""

import sqlite3
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from nsad.declare.validation import validate
from nsad.feedback.decisions import KINDS, Decision, Register, SignOff, Tick, subject_of
from nsad.feedback.rows import decision_from_row, decision_row
from nsad.workspace.database import Database, store_preference
from nsad.workspace.records import training_entry

_COLUMNS = "kind, subject, causes, until, name, reason, time"
_SAME = "kind = ? AND subject = ?"
_SIGNER = "signer"


@dataclass(frozen=True)
class DecisionStore:
    """A decision is known by its kind and its subject, so `Tick(rule)` names the rule's tick."""

    database: Database

    def register(self) -> Register:
        return Register(tuple(self._where("NOT withdrawn")))

    def withdrawn(self) -> list[Decision]:
        return self._where("withdrawn")

    def stored(self, decision: Decision) -> Decision | None:
        """The decision as it was last given, be it in force or withdrawn."""
        return next(iter(self._where(_SAME, *_key(decision))), None)

    @property
    def signer(self) -> str:
        """The name that was given last."""
        return self.database.preference(_SIGNER, "")

    def decide(self, *decisions: Decision) -> None:
        """All or none. Blanks are filled from an earlier such decision, or else signed now."""
        register = self.register()
        rules = register.adding(*decisions).required_rules
        if rules != register.required_rules:
            validate(training_entry(self.database).log, rules)
        earlier = {_key(one): one for one in (*register.decisions, *self.withdrawn())}
        fresh = SignOff(self.signer, "", datetime.now(UTC))
        with self.database.transaction(write=True) as connection:
            for decision in decisions:
                connection.execute(
                    f"INSERT INTO decisions ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                    " ON CONFLICT (kind, subject) DO UPDATE SET withdrawn = 0,"
                    " (causes, until, name, reason, time) = (?3, ?4, ?5, ?6, ?7)",
                    decision_row(_completed(decision, earlier.get(_key(decision)), fresh)),
                )
                if decision.sign_off.time is None:  # or it was signed elsewhere, and imported
                    _remember_signer(connection, decision)

    def withdraw(self, decision: Decision) -> None:
        self.database.change(f"UPDATE decisions SET withdrawn = 1 WHERE {_SAME}", *_key(decision))

    def amend(self, decision: Decision) -> None:
        """Takes its name, reason, end date and causes as they are, blanks too. Its time stays."""
        stored = self.stored(decision)
        with self.database.transaction(write=True) as connection:
            connection.execute(
                "UPDATE decisions SET (causes, until, name, reason) = (?3, ?4, ?5, ?6)"
                " WHERE kind = ?1 AND subject = ?2",
                decision_row(decision)[:-1],
            )
            if stored and stored.sign_off.name != decision.sign_off.name:
                _remember_signer(connection, decision)

    def _where(self, condition: str, *values: object) -> list[Decision]:
        sql = f"SELECT {_COLUMNS} FROM decisions WHERE {condition} ORDER BY id"
        return [decision_from_row(row) for row in self.database.query(sql, *values)]


def _key(decision: Decision) -> tuple[str, str]:
    return KINDS[type(decision)], subject_of(decision)


def _completed(decision: Decision, earlier: Decision | None, fresh: SignOff) -> Decision:
    given, kept = decision.sign_off, earlier.sign_off if earlier else fresh
    if isinstance(decision, Tick) and isinstance(earlier, Tick) and decision.causes is None:
        decision = replace(decision, causes=earlier.causes)
    if given.time:  # signed elsewhere: nobody here may lend it a name
        return decision
    signed = SignOff(given.name or kept.name, given.reason or kept.reason, kept.time)
    if signed.name != kept.name:  # somebody else decides it, and does so now
        signed = replace(signed, time=fresh.time)
    return replace(decision, sign_off=signed)


def _remember_signer(connection: sqlite3.Connection, decision: Decision) -> None:
    if decision.sign_off.name:
        store_preference(connection, _SIGNER, decision.sign_off.name)
