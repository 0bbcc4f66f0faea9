import time
from dataclasses import replace

import pytest

from nsad.detection.settings import Settings
from nsad.feedback.decisions import Tick
from nsad.progress import ignore_progress
from nsad.storage.model_file import restore_model
from nsad.workspace.records import Recipe
from nsad.workspace.runs import train
from nsad.workspace.training import Trainer
from nsad.workspace.views.exports import Export
from nsad.workspace.views.outcome import outcome_before, scored_outcome
from tests.workspace.make_fixture import NORMAL, RULE, log_of


def test_unticking_gives_back_the_pretrained_findings_exactly(project):
    pretrained, tuned = project.runs()
    before, ticked = (scored_outcome(project, run) for run in (pretrained, tuned))
    project.decisions.withdraw(Tick(RULE))
    unticked = scored_outcome(project, tuned)
    assert before.scores.tolist() == unticked.scores.tolist()
    assert unticked.result.findings.equals(before.result.findings)
    assert not ticked.result.findings.equals(before.result.findings)


def test_a_moved_threshold_holds_for_later_runs_the_comparison_and_the_model_file(project):
    pretrained, tuned = project.runs()
    project.decisions.withdraw(Tick(RULE))
    project.move_threshold(tuned, 1e6)
    train(project, Recipe(), ignore_progress)
    run = project.latest_run()
    outcome = scored_outcome(project, run)
    assert not outcome.flagged.any()
    assert not outcome_before(project, run, pretrained).flagged.any()
    assert restore_model(Export(project, run, outcome).model()).threshold == 1e6
    assert scored_outcome(project, replace(run, threshold=None)).flagged.any()


def test_cancelled_training_saves_nothing_and_starts_again_only_after_a_restart(store):
    project = store.create("log.csv", log_of(dict.fromkeys("abcdef", NORMAL)))
    for trainer in (Trainer(), Trainer()):
        trainer.ensure_pretrained(project)
        job = trainer.training(project)
        assert job.active
        trainer.cancel(project)
        while job.active:
            time.sleep(0.01)
        trainer.ensure_pretrained(project)
        assert (trainer.training(project), job.state, project.runs()) == (job, "cancelled", [])


def test_a_cancel_during_fine_tuning_leaves_the_earlier_run_in_force(project):
    def cancel(progress):
        if progress.stage == "Fine-tuning":
            raise KeyboardInterrupt

    runs = project.runs()
    with pytest.raises(KeyboardInterrupt):
        train(project, replace(runs[-1].recipe, settings=Settings(seed=7)), cancel)
    assert project.runs() == runs
