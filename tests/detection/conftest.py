import pytest

from nsad.detection.detector import Detector
from tests.detection.shop import RULE, TRACES, log_of, ticks


@pytest.fixture(scope="session")
def shop_log():
    return log_of(TRACES)


@pytest.fixture(scope="session")
def pretrained(shop_log):
    return Detector.pretrain(shop_log)


@pytest.fixture(scope="session")
def tuned(pretrained, shop_log):
    return pretrained.fine_tune(shop_log, ticks(RULE))
