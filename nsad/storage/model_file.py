"""The `.nsad` file: JSON and safetensors in a zip, and no pickle."""

from dataclasses import asdict
from typing import Any

import safetensors.torch
from safetensors import SafetensorError

from nsad.declare.decl import parse_rule
from nsad.detection.detector import Detector
from nsad.detection.excuses import Excuse
from nsad.detection.model import Model, Tuning, new_autoencoder
from nsad.detection.settings import Settings
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.encoding import Vocabulary
from nsad.storage.archive import open_archive, pack

VERSION = 1
PRETRAINED, TUNED = "pretrained.safetensors", "tuned.safetensors"


def dump_model(detector: Detector) -> bytes:
    model, tuning = detector.model, detector.tuning
    header: dict[str, Any] = {
        "settings": asdict(detector.settings),
        "names": model.vocabulary.names,
        "longest": model.autoencoder.longest,
        "threshold": model.threshold,
        "chosen_threshold": detector.chosen_threshold,
        "normal_traces": model.normal_traces,
    }
    parts = {PRETRAINED: safetensors.torch.save(model.autoencoder.state_dict())}
    if tuning:
        header["tuning"] = {
            "rules": [str(rule) for rule in tuning.rules],
            "threshold": tuning.threshold,
            "excuses": [asdict(excuse) for excuse in tuning.excuses],
            "approved_traces": tuning.approved_traces,
            "satisfiability": tuning.satisfiability,
        }
        parts[TUNED] = safetensors.torch.save(tuning.autoencoder.state_dict())
    return pack("model", VERSION, header, parts)


def restore_model(data: bytes) -> Detector:
    with open_archive(data, "model", VERSION) as (header, read):
        saved = header["settings"]
        settings = Settings(saved["method"], tuple(saved["attributes"]), saved["seed"])
        vocabulary = Vocabulary(header["names"])

        def autoencoder(part: str) -> Autoencoder:
            untrained = new_autoencoder(settings.method, vocabulary, header["longest"])
            return _with_weights(untrained, read(part))

        model = Model(
            vocabulary, autoencoder(PRETRAINED), header["threshold"], header["normal_traces"]
        )
        tuning = None
        if saved := header.get("tuning"):
            tuning = Tuning(
                tuple(map(parse_rule, saved["rules"])),
                autoencoder(TUNED),
                saved["threshold"],
                tuple(Excuse(**excuse) for excuse in saved["excuses"]),
                saved["approved_traces"],
                saved["satisfiability"],
            )
        return Detector(settings, model, tuning, header["chosen_threshold"])


def _with_weights(autoencoder: Autoencoder, data: bytes) -> Autoencoder:
    try:
        weights = safetensors.torch.load(data)
    except SafetensorError as error:
        raise ValueError(error) from error
    for name, buffer in autoencoder.named_buffers():
        buffer.resize_(weights[name].shape)  # tallies are as large as their log made them
    autoencoder.load_state_dict(weights)
    return autoencoder
