import io
import zipfile

import pandas as pd
import pytest

from nsad.detection.settings import METHODS
from nsad.errors import NsadError
from nsad.storage.archive import pack
from nsad.storage.assessment_file import dump_assessment, restore_assessment
from nsad.storage.model_file import VERSION, dump_model, restore_model
from tests.detection.make_fixtures import FIXTURES
from tests.detection.shop import judged


def test_a_saved_model_keeps_its_rules_threshold_and_flags(tuned):
    moved = tuned.with_threshold(7.5)
    restored = restore_model(dump_model(moved))
    assert (restored.register, restored.threshold) == (tuned.register, 7.5)
    assert judged(restored).equals(judged(moved))


def test_saved_findings_are_the_same(tuned, shop_log):
    result = tuned.score(shop_log)
    restored = tuned.resolve(shop_log, restore_assessment(dump_assessment(result.assessment)))
    assert restored.cases.equals(result.cases) and restored.findings.equals(result.findings)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_format_version_still_scores_as_it_did(method, version):
    path = FIXTURES / f"{method}-v{version}.nsad"
    then = pd.read_csv(path.with_suffix(".csv"), index_col="case")
    now = judged(restore_model(path.read_bytes())).loc[then.index]
    assert now["flagged"].tolist() == then["flagged"].tolist()
    assert now["score"].tolist() == pytest.approx(then["score"].tolist(), rel=1e-3, abs=1e-5)


def test_a_model_holds_only_json_tensors_and_tables(tuned):
    names = zipfile.ZipFile(io.BytesIO(dump_model(tuned))).namelist()
    assert {name.rpartition(".")[2] for name in names} == {"json", "safetensors", "parquet"}


def test_a_newer_file_is_refused():
    with pytest.raises(NsadError, match="newer version"):
        restore_model(pack("model", VERSION + 1, {}, {}))


def test_a_damaged_file_is_refused(tuned):
    data = dump_model(tuned)
    middle = len(data) // 2
    flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
    for damaged in (b"", data[:middle], flipped, pack("model", VERSION, {}, {})):
        with pytest.raises(NsadError, match="damaged"):
            restore_model(damaged)
