"""The `.nsad` file: JSON, safetensors and Parquet in a zip, and no pickle."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import safetensors.torch
from safetensors import SafetensorError

from nsad.declare.decl import parse_rule
from nsad.detection.detector import Detector
from nsad.detection.format_1.model import Excuse, Format1Model
from nsad.detection.model import Model, new_autoencoder
from nsad.detection.perspectives.catalogue import PERSPECTIVES
from nsad.detection.settings import Settings
from nsad.detection.tuning import Tuning
from nsad.feedback.decisions import Register, Tick
from nsad.feedback.lessons import Lessons
from nsad.feedback.rows import decision_from_row, decision_row
from nsad.log.read.options import ReadOptions
from nsad.log.window import Waits
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.encoding import Vocabulary
from nsad.storage.archive import open_archive, pack, with_header
from nsad.storage.explainer_parts import explainer_parts, restore_explainer

VERSION = 2
PRETRAINED, TUNED = "pretrained.safetensors", "tuned.safetensors"

Header = dict[str, Any]
Read = Callable[[str], bytes]


def dump_model(detector: Detector) -> bytes:
    model, tuning = detector.model, detector.tuning
    choices = {
        "chosen_threshold": detector.chosen_threshold,
        "register": [decision_row(decision) for decision in detector.register.decisions],
    }
    if isinstance(model, Format1Model):
        return with_header(model.file, choices)
    assert detector.explainer and detector.waits
    header: Header = {
        "settings": asdict(detector.settings),
        "names": model.vocabulary.names,
        "longest": model.autoencoder.longest,
        "threshold": model.threshold,
        "normal_traces": model.normal_traces,
        "waits": detector.waits.to_json(),
        "perspectives": {name: one.to_json() for name, one in detector.perspectives.items()},
        "reading": asdict(detector.reading),
        **choices,
    }
    parts = {PRETRAINED: safetensors.torch.save(model.autoencoder.state_dict())}
    if tuning:
        header["tuning"] = {
            "lessons": tuning.lessons.to_json(),
            "satisfiability": tuning.satisfiability,
        }
        parts[TUNED] = safetensors.torch.save(tuning.autoencoder.state_dict())
    return pack("model", VERSION, header, parts | explainer_parts(detector.explainer))


def restore_model(data: bytes) -> Detector:
    with open_archive(data, "model", VERSION) as (header, read):
        if header["version"] == 1:
            return _restore_format_1(data, header, read)
        pretrained, tuning = _autoencoder(header, read(PRETRAINED)), None
        if saved := header.get("tuning"):
            tuned, lessons = _autoencoder(header, read(TUNED)), Lessons.from_json(saved["lessons"])
            tuning = Tuning(tuned, lessons, saved["satisfiability"])
        return Detector(
            _settings(header),
            Model(
                Vocabulary(header["names"]),
                pretrained,
                header["threshold"],
                header["normal_traces"],
            ),
            restore_explainer(read),
            Waits.from_json(header["waits"]),
            {name: PERSPECTIVES[name].from_json(s) for name, s in header["perspectives"].items()},
            ReadOptions(**header["reading"]),
            _register(header),
            tuning,
            header["chosen_threshold"],
        )


def _restore_format_1(data: bytes, header: Header, read: Read) -> Detector:
    """The paper's method scored every case with the tuned network, the other only excused ones."""
    tuning, pretrained = header.get("tuning", {}), _autoencoder(header, read(PRETRAINED), 1)
    tuned = _autoencoder(header, read(TUNED), 1) if tuning else pretrained
    rules = tuple(map(parse_rule, tuning.get("rules", ())))
    model = Format1Model(
        Vocabulary(header["names"]),
        pretrained if tuning.get("excuses") else tuned,
        (tuning or header)["threshold"],
        header["normal_traces"] + tuning.get("approved_traces", []),
        data,
        rules,
        tuple(Excuse(**excuse) for excuse in tuning.get("excuses", ())),
        tuned,
    )
    ticks = Register(tuple(Tick(rule, ()) for rule in rules))
    return Detector(
        _settings(header),
        model,
        register=_register(header) if "register" in header else ticks,
        chosen_threshold=header["chosen_threshold"],
    )


def _settings(header: Header) -> Settings:
    saved = header["settings"]
    return Settings(saved["method"], tuple(saved["attributes"]), saved["seed"])


def _register(header: Header) -> Register:
    return Register(tuple(map(decision_from_row, header["register"])))


def _autoencoder(header: Header, data: bytes, version: int = VERSION) -> Autoencoder:
    method, vocabulary = header["settings"]["method"], Vocabulary(header["names"])
    autoencoder = new_autoencoder(method, vocabulary, header["longest"], version)
    try:
        weights = safetensors.torch.load(data)
    except SafetensorError as error:
        raise ValueError(error) from error
    for name, buffer in autoencoder.named_buffers():
        buffer.resize_(weights[name].shape)  # counts are as large as their log made them
    autoencoder.load_state_dict(weights)
    return autoencoder
