"""Writes the current model format's fixtures: `python -m tests.detection.make_fixtures`.

Run it once for a new format version, and keep the older files as they are.
"""

from pathlib import Path

from nsad.detection.detector import Detector
from nsad.detection.settings import METHODS, Settings
from nsad.storage.model_file import VERSION, dump_model
from tests.detection.shop import RULE, TRACES, judged, log_of, ticks

FIXTURES = Path(__file__).with_name("fixtures")

if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    log = log_of(TRACES)
    for method in METHODS:
        detector = Detector.pretrain(log, Settings(method)).fine_tune(log, ticks(RULE))
        path = FIXTURES / f"{method}-v{VERSION}.nsad"
        path.write_bytes(dump_model(detector))
        judged(detector)[["score", "flagged"]].tail(20).to_csv(path.with_suffix(".csv"))
