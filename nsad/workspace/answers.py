"""The two answers to a cause, "allowed" and "wrong", of which only one can stand."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

from nsad.detection.findings import rule_in
from nsad.feedback.decisions import Allowance, Decision, Requirement, SignOff, label, subject_of
from nsad.workspace.project import Project

_CONFIRMED = "confirmed causes"


@dataclass(frozen=True)
class Confirmation:
    """Records that a cause is wrong where it cannot be required. It changes no flag."""

    cause: str
    sign_off: SignOff = SignOff()


Answer = Decision | Confirmation


@dataclass(frozen=True)
class Answers:
    """A project's decisions and confirmations, changed so that none contradicts another."""

    project: Project

    def in_force(self) -> list[Answer]:
        confirmed = (one for one, stands in self._confirmations().values() if stands)
        return [*self.project.decisions.register().decisions, *confirmed]

    def standing(self, answer: Answer) -> Answer | None:
        """The answer in force that is of this one's kind and subject."""
        return next((one for one in self.in_force() if key_of(one) == key_of(answer)), None)

    def allowing(self, cause: str) -> Allowance:
        """With the end date that it had, if it was allowed before."""
        earlier = self.project.decisions.stored(Allowance(cause))
        return Allowance(cause, earlier.until if isinstance(earlier, Allowance) else None)

    def rejecting(self, cause: str) -> Requirement | Confirmation:
        """Only a rule on the steps of the first log can be required."""
        rule = rule_in(cause)
        if rule and set(rule.activities) <= set(self.project.first_log.log.activities):
            return Requirement(rule)
        return Confirmation(cause)

    def give(self, *answers: Answer) -> None:
        """Withdraws the earlier answers that these contradict."""
        earlier, given = self.in_force(), set(map(key_of, answers))
        self.project.decisions.decide(*(a for a in answers if not isinstance(a, Confirmation)))
        for answer in answers:
            if isinstance(answer, Confirmation):
                signed = SignOff(self.project.decisions.signer, "", datetime.now(UTC))
                kept = self._confirmations().get(answer.cause)
                self._store(kept[0] if kept else replace(answer, sign_off=signed), stands=True)
        for old in earlier:
            if key_of(old) not in given and any(contradicts(new, old) for new in answers):
                self.withdraw(old)

    def withdraw(self, answer: Answer) -> None:
        if not isinstance(answer, Confirmation):
            self.project.decisions.withdraw(answer)
        elif kept := self._confirmations().get(answer.cause):
            self._store(kept[0], stands=False)

    def amend(self, answer: Answer, **changes: object) -> None:
        """Changes what is stored now, since one click may bring the changes of several boxes."""
        if (stored := self.standing(answer)) is None:
            return
        signed = {name: changes.pop(name) for name in ("name", "reason") if name in changes}
        amended = replace(stored, sign_off=replace(stored.sign_off, **signed), **changes)  # type: ignore[arg-type]
        if isinstance(amended, Confirmation):
            self._store(amended, stands=True)
        else:
            self.project.decisions.amend(amended)

    def _confirmations(self) -> dict[str, tuple[Confirmation, bool]]:
        saved = self.project.database.preference(_CONFIRMED, {})
        return {
            cause: (Confirmation(cause, SignOff(name, why, datetime.fromisoformat(time))), stands)
            for cause, (name, why, time, stands) in saved.items()
        }

    def _store(self, confirmation: Confirmation, *, stands: bool) -> None:
        database, signed = self.project.database, confirmation.sign_off
        row = [signed.name, signed.reason, (signed.time or datetime.now(UTC)).isoformat(), stands]
        database.prefer(_CONFIRMED, database.preference(_CONFIRMED, {}) | {confirmation.cause: row})


def cause_of(answer: Answer) -> str:
    return answer.cause if isinstance(answer, Confirmation) else subject_of(answer)


def key_of(answer: Answer) -> str:
    return f"confirm {answer.cause}" if isinstance(answer, Confirmation) else label(answer)


def contradicts(one: Answer, other: Answer) -> bool:
    """A tick contradicts nothing: with its rule's breaches allowed, it still allows its path."""
    kinds = {type(one), type(other)}
    opposed = Allowance in kinds and not kinds.isdisjoint([Requirement, Confirmation])
    return opposed and cause_of(one) == cause_of(other)
