"""What fine-tuning draws from the analyst's verdicts."""

from dataclasses import dataclass

from nsad.declare.decl import parse_rule
from nsad.declare.rule import Rule


@dataclass(frozen=True)
class Lessons:
    wrong: tuple[Rule, ...] = ()  # breaking one is a fault, however many cases do
    harmless: tuple[str, ...] = ()  # causes whose findings are none

    def __bool__(self) -> bool:
        return bool(self.wrong or self.harmless)

    def to_json(self) -> dict[str, list[str]]:
        return {"wrong": list(map(str, self.wrong)), "harmless": list(self.harmless)}

    @classmethod
    def from_json(cls, saved: dict[str, list[str]]) -> "Lessons":
        return cls(tuple(map(parse_rule, saved["wrong"])), tuple(saved["harmless"]))
