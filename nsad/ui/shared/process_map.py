"""The process map: which activity directly follows which, and how often."""

import textwrap
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

import graphviz
import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from nsad.log.eventlog import EventLog, Integers, Traces, per_log
from nsad.log.transitions import directly_follows

# Graphviz lays the map out in the browser, which freezes on many more arrows than this.
MOST_ARROWS = 120
_UNCLUTTERED = 20
_LINE = 18  # characters; a wide map is shrunk until it fits
_START, _END, _FIRST_ACTIVITY = 0, 1, 2  # nodes; the activities follow in the log's order
_INK, _MARK = "#8a8f98", "#d9730d"  # both read on light and dark pages

Arrow = tuple[int, int]


@dataclass(frozen=True)
class Flow:
    """Every arrow of a log with its count."""

    names: list[str]  # by node
    counts: dict[Arrow, int]  # commonest first

    @classmethod
    def of(cls, log: EventLog, cases: Integers | None = None) -> "Flow":
        traces = log.traces if cases is None else log.traces.take(cases)
        return cls(["Start", "End", *log.activities], _count_arrows(traces))

    @property
    def main_arrows(self) -> int:
        """How many arrows it takes to show the usual flow without clutter."""
        usual = 0.02 * max(self.counts.values())
        return min(_UNCLUTTERED, sum(times >= usual for times in self.counts.values()))

    def commonest(self, number: int) -> list[Arrow]:
        """The commonest arrows, and the usual way to them from the start and on to the end."""
        arrows = list(self.counts)[:number]
        before, after = self._usual_neighbours
        for node in _nodes(arrows):
            first = last = node
            while first != _START:
                arrows.append((before[first], first))
                first = before[first]
            while last != _END:
                arrows.append((last, after[last]))
                last = after[last]
        return list(dict.fromkeys(arrows))[:MOST_ARROWS]

    @cached_property
    def _usual_neighbours(self) -> tuple[list[int], list[int]]:
        """By node, the one before and the one after it on a path that shuns rare arrows."""
        size = len(self.names)
        costs = np.array(list(self.counts.values()), float) ** -2
        graph = csr_array((costs, np.array(list(self.counts), np.int32).T), (size, size))
        before = dijkstra(graph, indices=_START, return_predecessors=True)[1]
        after = dijkstra(graph.T, indices=_END, return_predecessors=True)[1]
        return before.tolist(), after.tolist()


flow_of = per_log(Flow.of)


def overview(log: EventLog, arrows: int) -> graphviz.Digraph:
    flow = flow_of(log)
    return _draw(flow, flow.commonest(arrows), {}, ())


def with_path(
    log: EventLog, cases: Integers, activities: Collection[str], name_of: Callable[[str], str] = str
) -> graphviz.Digraph:
    """The main flow, with the arrows these cases take around `activities` drawn over it."""
    flow = flow_of(log)
    marked = {
        code for code, name in enumerate(log.activities, _FIRST_ACTIVITY) if name in activities
    }
    taken = Flow.of(log, cases)
    path = [arrow for arrow in taken.counts if marked.intersection(arrow)][:12]
    around = [*flow.commonest(flow.main_arrows), *list(taken.counts)[:_UNCLUTTERED]]
    if len(_nodes(around)) > _UNCLUTTERED:  # the path would be lost in it
        near = set(_nodes(path)).difference(marked)
        around = [arrow for arrow in flow.counts if near.intersection(arrow)][: len(near) * 2]
    arrows = dict.fromkeys([*around, *path])
    named = replace(flow, names=[*flow.names[:_FIRST_ACTIVITY], *map(name_of, log.activities)])
    return _draw(named, list(arrows), {arrow: taken.counts[arrow] for arrow in path}, marked)


def _nodes(arrows: list[Arrow]) -> list[int]:
    return list(dict.fromkeys(code for arrow in arrows for code in arrow))


def _count_arrows(traces: Traces) -> dict[Arrow, int]:
    nodes = Traces(traces.values + _FIRST_ACTIVITY, traces.offsets)
    sources, targets = directly_follows(nodes, _START, _END)
    arrows = pd.DataFrame({"source": sources.values, "target": targets.values})
    return arrows.value_counts().to_dict()


def _draw(
    flow: Flow, arrows: list[Arrow], path: dict[Arrow, int], marked: Collection[int]
) -> graphviz.Digraph:
    font = {"fontname": "Helvetica", "fontsize": "11"}
    graph = graphviz.Digraph(
        graph_attr={"bgcolor": "transparent", "ranksep": "0.2", "nodesep": "0.3"},
        node_attr={**font, "shape": "box", "style": "rounded,filled", "height": "0.32"}
        | {"fillcolor": "#e8effa", "color": _INK, "fontcolor": "#1c2430"},
        edge_attr={**font, "color": _INK, "fontcolor": _INK, "arrowsize": "0.6"},
    )
    for code in sorted(_nodes(arrows), key=lambda code: code != _START):
        if code in (_START, _END):
            graph.node(str(code), flow.names[code], shape="oval")
        else:
            emphasis = {"color": _MARK, "penwidth": "3", "fillcolor": "#fdebd7"}
            graph.node(str(code), _literal(flow.names[code]), emphasis if code in marked else None)
    busiest = max(flow.counts.values())
    for arrow in arrows:
        times = path.get(arrow, flow.counts[arrow])
        style = {"penwidth": f"{0.7 + 2.8 * times / busiest:.1f}"}
        if arrow in path:
            style = {"color": _MARK, "fontcolor": _MARK, "penwidth": "2.5", "style": "dashed"}
        # Weights keep the main flow straight.
        weight = str(1 + 20 * times // busiest)
        graph.edge(str(arrow[0]), str(arrow[1]), f"  {times:,}", style, weight=weight)
    return graph


def _literal(name: str) -> str:
    """Graphviz reads backslashes, <...> and also &entities; in a label."""
    wrapped = textwrap.fill(name, _LINE, break_long_words=False, break_on_hyphens=False)
    return graphviz.escape(wrapped.replace("&", "&amp;"))
