"""An explainer inside an archive. Both models and assessments hold one."""

import io
import json
from collections.abc import Callable
from dataclasses import asdict

import pandas as pd

from nsad.detection.explanation import Explainer
from nsad.detection.perspectives.flow.blame import Naming
from nsad.detection.perspectives.flow.norms import Norms
from nsad.detection.perspectives.values import ValueNorms

_HEADER = "counts/header.json"
_TABLES = ("steps", "pairs", "transitions", "values")


def explainer_parts(explainer: Explainer) -> dict[str, bytes]:
    flow = explainer.flow
    header = {
        "cases": flow.cases,
        "attributes": explainer.attributes,
        "naming": asdict(explainer.naming),
    }
    tables = (flow.steps, flow.pairs, flow.transitions, explainer.values.counts)
    return {_HEADER: json.dumps(header).encode()} | {
        f"counts/{name}.parquet": table.to_parquet()
        for name, table in zip(_TABLES, tables, strict=True)
    }


def restore_explainer(read: Callable[[str], bytes]) -> Explainer:
    header = json.loads(read(_HEADER))
    *flow, values = (pd.read_parquet(io.BytesIO(read(f"counts/{t}.parquet"))) for t in _TABLES)
    return Explainer(
        Norms(header["cases"], *flow),
        ValueNorms(values),
        tuple(header["attributes"]),
        Naming(**header["naming"]),
    )
