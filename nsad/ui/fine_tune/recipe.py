"""The training settings."""

from typing import Any

import streamlit as st

from nsad.detection.settings import MAX_ATTRIBUTES, METHODS, LossWeights, Settings
from nsad.log.attributes import amount_candidates, attribute_candidates
from nsad.ui.shared import text
from nsad.workspace.first_recipe import first_recipe
from nsad.workspace.project import Project
from nsad.workspace.records import Recipe, Run

_METHOD_NAMES = {"sequence": "Sequence (recommended)", "paper": "As in the paper"}


def choose_recipe(project: Project, run: Run | None) -> Recipe:
    """The decisions and verdicts with the chosen settings, which start as those of the last run."""
    last = run.recipe if run else first_recipe(project)

    def kept(name: str) -> dict[str, Any]:
        return {"key": f"{name}-{project.id}", "persist_state": "session"}

    numeric, amounts = amount_candidates(project.first_log.log), []
    if numeric:
        amounts = st.multiselect(
            "Amounts to judge",
            numeric,
            [name for name in last.settings.attributes if name in numeric],
            placeholder=f"None yet. This log has {text.count(len(numeric), 'numeric column')}.",
            help="nsad flags an amount that is extreme for its step, or that breaks a relation "
            "which nearly always holds. A change here learns the log anew.",
            max_selections=MAX_ATTRIBUTES,
            **kept("amounts"),
        )
    categories = [name for name in last.settings.attributes if name not in numeric]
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
            sorted({*attribute_candidates(project.first_log.log), *categories}.difference(numeric)),
            categories,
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
    settings = Settings(method=method, attributes=tuple(sorted([*attributes, *amounts])), seed=seed)
    return project.recipe(settings, LossWeights(fit, logic))
