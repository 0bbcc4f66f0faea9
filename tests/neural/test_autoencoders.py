import numpy as np
import pytest

from nsad.detection.detector import Detector
from nsad.detection.settings import METHODS, Settings
from nsad.log.boundaries import export_cuts
from tests.logs import log_of


@pytest.mark.parametrize("method", METHODS)
def test_errors_can_be_differentiated(method):
    log = log_of(["abcd"] * 30 + ["abd"])
    model = Detector.pretrain(log, Settings(method)).model
    cases = model.vocabulary.encode(log, export_cuts(log))
    errors = model.autoencoder.differentiable_errors(cases)()
    expected = model.errors(log, export_cuts(log)).values
    np.testing.assert_allclose(errors.detach(), expected, rtol=1e-3, atol=1e-6)
    for loss in errors.sum(), model.autoencoder.reconstruction_loss(cases, np.random.default_rng()):
        model.autoencoder.zero_grad()
        loss.backward()
        assert any(p.grad is not None and p.grad.any() for p in model.autoencoder.parameters())
