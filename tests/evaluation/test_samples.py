import pandas as pd
import pytest

from nsad.declare.checking import check
from nsad.declare.decl import parse_rule, read_decl
from nsad.detection.detector import Detector
from nsad.evaluation.metrics import read_labels
from nsad.evaluation.samples import FOLDER, SAMPLES, sample_files
from nsad.feedback.arguments import as_register
from nsad.log.read.reader import read_log


def test_the_folder_holds_what_the_command_writes():
    on_disk = {path: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()}
    written = sample_files()
    assert set(on_disk) == set(written)
    assert [path.name for path in written if on_disk[path] != written[path]] == []


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=list(SAMPLES))
def test_labels_and_rules_are_true_of_the_files(sample):
    log, labels = read_log(sample.log_path), read_labels(sample.labels_path)
    assert list(log.case_ids) == list(labels["case"])
    assert labels["anomalous"].sum() == 100 + 3 * len(sample.tamperings) and len(log) == 2000

    allowed = sample.process.traces
    follows_process = [tuple(log.trace(index)) in allowed for index in range(len(log))]
    assert follows_process == list(labels["kind"].isin(["normal", "attribute", *sample.tamperings]))

    verdicts = check(log, read_decl(sample.rules_path))
    legitimate = ~labels["anomalous"].to_numpy()
    assert not verdicts.violated[:, legitimate].any()
    for path, fulfilled in zip(sample.process.rare_paths, verdicts.fulfilled, strict=True):
        assert list(labels["path"][fulfilled & legitimate]) == [path.name] * path.cases
        assert (fulfilled & ~legitimate).any()


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=list(SAMPLES))
def test_normal_cases_keep_the_controls_and_tampered_ones_break_them(sample):
    log, kinds = read_log(sample.log_path), read_labels(sample.labels_path)["kind"]
    broken = check(log, [parse_rule(line) for line in sample.controls]).violated.any(axis=0)
    assert not broken[kinds == "normal"].any()
    assert broken[kinds.isin(sample.tamperings)].all()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_samples_rare_paths_are_flagged_until_they_are_ticked(name):
    sample = SAMPLES[name]
    log, labels = read_log(sample.log_path), pd.read_csv(sample.labels_path, keep_default_na=False)
    rare = ((labels["path"] != "") & (labels["kind"] == "normal")).to_numpy()
    detector = Detector.pretrain(log)
    assert detector.score(log).flagged[rare].mean() > 0.9
    assert detector.score(log, as_register(sample.rules, (), ())).flagged[rare].mean() < 0.1
