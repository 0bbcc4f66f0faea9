"""Training on a sample, with the counts of the whole log."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from nsad.declare.validation import validate
from nsad.detection.detector import Detector
from nsad.detection.explanation import Explainer
from nsad.detection.perspectives.base import Perspective
from nsad.detection.perspectives.flow.norms import Norms
from nsad.detection.perspectives.people.newcomers import Newcomers
from nsad.detection.perspectives.people.perspective import People
from nsad.detection.perspectives.values import ValueNorms
from nsad.detection.settings import Settings
from nsad.distributed.parts import Part
from nsad.distributed.reading import SpreadLog
from nsad.distributed.sampling import Sample
from nsad.distributed.survey import Survey
from nsad.distributed.ticks import TickedCases
from nsad.feedback.arguments import as_verdicts
from nsad.feedback.decisions import Register
from nsad.log.attributes import check_attributes, is_numeric
from nsad.log.eventlog import RESOURCE
from nsad.progress import OnProgress


def train(
    log: SpreadLog,
    survey: Survey,
    settings: Settings,
    register: Register,
    verdicts: Mapping[str, str],
    on_progress: OnProgress,
) -> Detector:
    sample = _sample(log, survey, settings, register)
    cases = sample.fetch(log.parts)
    validate(cases, register.required_rules)
    of_sample = replace(Detector.pretrain(cases, settings, on_progress), reading=log.probe.options)
    detector = _recounted(of_sample, log, survey)
    if not register.ticks and not verdicts:
        return replace(detector, register=register)
    # Ticked and judged cases join only now, or pretraining would take them for common.
    ticked = TickedCases.fetch(register, log.parts, survey, sample, verdicts)
    register, judged = (
        ticked.pinned(register, detector, survey),
        as_verdicts(verdicts or None, ticked.log),
    )
    # Lessons weigh counts against the cases at hand, so they need the sample's own.
    tuned = of_sample.fine_tune(ticked.log, register, judged, on_progress=on_progress)
    return replace(detector, register=tuned.register, tuning=tuned.tuning)


def _sample(log: SpreadLog, survey: Survey, settings: Settings, register: Register) -> Sample:
    probe = log.probe
    columns = [RESOURCE, *check_attributes(probe, settings.attributes)]
    learnt = [name for name in columns if name in probe.events and not is_numeric(probe, name)]
    read = {probe.column(name) for rule in register.required_rules for name in rule.columns}
    return Sample.choose(log.parts, survey, learnt, sorted(filter(None, read)))


@dataclass(frozen=True, eq=False)
class _Counts:
    """All that reasons cite."""

    flow: Norms
    values: ValueNorms
    perspectives: dict[str, Perspective]

    @classmethod
    def of(
        cls, attributes: tuple[str, ...], perspectives: Mapping[str, Perspective], part: Part
    ) -> "_Counts":
        log = part.as_log()
        own = Explainer.learn(log, attributes)
        return cls(own.flow, own.values, {k: one.recount(log) for k, one in perspectives.items()})

    @classmethod
    def total(cls, parts: list["_Counts"]) -> "_Counts":
        return cls(
            Norms.total([part.flow for part in parts]),
            ValueNorms.total([part.values for part in parts]),
            {
                name: one.total([part.perspectives[name] for part in parts])
                for name, one in parts[0].perspectives.items()
            },
        )


def _recounted(detector: Detector, log: SpreadLog, survey: Survey) -> Detector:
    assert detector.explainer
    counting = partial(_Counts.of, detector.explainer.attributes, detector.perspectives)
    counts = log.parts.total("Counting", counting, _Counts.total)
    newcomers = Newcomers.fit(survey.workload)
    perspectives = {
        name: replace(one, newcomers=newcomers) if isinstance(one, People) else one
        for name, one in counts.perspectives.items()
    }
    explainer = replace(detector.explainer, flow=counts.flow, values=counts.values)
    return replace(detector, explainer=explainer, perspectives=perspectives)
