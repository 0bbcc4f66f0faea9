"""The advanced training settings."""

from functools import lru_cache
from typing import Any

import streamlit as st

from nsad.detection.settings import MAX_ATTRIBUTES, METHODS, LossWeights, Settings
from nsad.log.read.reader import attribute_candidates
from nsad.workspace.project import Project
from nsad.workspace.records import Recipe, Run

_METHOD_NAMES = {"sequence": "Sequence (recommended)", "paper": "As in the paper"}

_attribute_candidates = lru_cache(maxsize=16)(attribute_candidates)


def choose_recipe(project: Project, run: Run | None) -> Recipe:
    """The ticked rules with the chosen settings, which start as those of the last run."""
    last = run.recipe if run else Recipe()

    def kept(name: str) -> dict[str, Any]:
        return {"key": f"{name}-{project.id}", "persist_state": "session"}

    with st.expander("Advanced"):
        st.caption("The defaults suit most logs. A change on the left learns the log anew.")
        left, right = st.columns(2, gap="large")
        method = left.selectbox(
            "Method",
            METHODS,
            METHODS.index(last.settings.method),
            lambda name: _METHOD_NAMES.get(name, name),
            help="The paper's dense autoencoder is kept for reference; it finds fewer anomalies.",
            **kept("method"),
        )
        attributes = left.multiselect(
            "Further columns to learn from",
            sorted({*_attribute_candidates(project.first_log.log), *last.settings.attributes}),
            last.settings.attributes,
            help="Activity and resource are always used.",
            max_selections=MAX_ATTRIBUTES,
            **kept("attributes"),
        )
        seed = left.number_input(
            "Seed",
            0,
            2**31 - 1,
            last.settings.seed,
            help="The same seed gives the same result.",
            **kept("seed"),
        )
        fit = right.slider(
            "Weight of fitting the log (λ rec)",
            0.1,
            5.0,
            last.weights.reconstruction,
            0.1,
            **kept("fit"),
        )
        logic = right.slider(
            "Weight of the rules (λ sat)",
            0.0,
            5.0,
            last.weights.satisfiability,
            0.1,
            **kept("logic"),
        )
    settings = Settings(method=method, attributes=tuple(sorted(attributes)), seed=seed)
    return Recipe(settings, project.decisions.register(), weights=LossWeights(fit, logic))
