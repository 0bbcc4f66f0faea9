"""Runs an automaton for millions of activity pairs, touching only the events of each pair."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from nsad.declare.automaton import longest_first, run
from nsad.declare.formula import OTHER, A, B
from nsad.log.eventlog import EventLog, Integers, Mask, Traces

PAIRS_AT_ONCE = 2**17
NO_GROUP = -1


class Occurrences:
    """The events of a log's variants in groups: one for each variant and activity in it."""

    def __init__(self, log: EventLog) -> None:
        self.traces = log.traces.variants.traces
        self.activity_count = len(log.activities)
        keys = self.traces.owners * self.activity_count + self.traces.values
        order = np.argsort(keys, kind="stable")
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        self.events = Traces(order, np.append(starts, len(order)))
        self._keys = keys[order[starts]]
        self.variant, self.activity = np.divmod(self._keys, self.activity_count)
        self.cases = log.traces.variants.counts[self.variant]
        self.cases_by_activity = np.bincount(self.activity, self.cases).astype(np.int64)

    def find(self, variants: Integers, activities: Integers) -> Integers:
        """Their groups; NO_GROUP where the variant lacks the activity."""
        keys = variants * self.activity_count + activities
        groups = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[groups] == keys, groups, NO_GROUP)

    def pairs(self, wanted: Mask) -> Iterator[tuple[Integers, Integers]]:
        """In batches, every two groups of one variant that include a wanted activity."""
        groups = Traces.from_lengths(np.arange(len(self.variant)), np.bincount(self.variant))
        anchors = np.flatnonzero(wanted[self.activity])
        batch_numbers = np.cumsum(groups.lengths[self.variant[anchors]]) // PAIRS_AT_ONCE
        for batch in np.split(anchors, np.flatnonzero(np.diff(batch_numbers)) + 1):
            partners = groups.events_of(self.variant[batch])
            own = np.repeat(batch, groups.lengths[self.variant[batch]])
            once = (own < partners) | ~wanted[self.activity[partners]]
            yield np.minimum(own, partners)[once], np.maximum(own, partners)[once]

    def walk(self, transitions: Integers, a_groups: Integers, b_groups: Integers) -> Integers:
        """The final state for each pair of groups. The second may be NO_GROUP.

        A stretch of other events counts as one, as no template tells their number.
        """
        events, firsts, sizes = self._terminated
        order, still_going = longest_first(sizes[a_groups] + sizes[b_groups])
        next_a, next_b = firsts[a_groups[order]], firsts[b_groups[order]]
        variants = self.variant[a_groups[order]]
        unread = self.traces.offsets[variants].astype(events.dtype)
        after_gap = transitions[transitions[:, OTHER]]
        table = np.hstack([transitions[:, [A, B]], after_gap[:, [A, B]]]).T

        def steps() -> Iterator[Integers]:
            for count in still_going:
                a, b = events.take(next_a[:count]), events.take(next_b[:count])
                event, is_b = np.minimum(a, b), b < a
                yield np.int32(2) * (event > unread[:count]) + is_b
                unread[:count] = event + 1
                next_a[:count] += ~is_b
                next_b[:count] += is_b

        states = np.zeros(len(order), dtype=np.int32)
        deque(run(table, states, steps()), maxlen=0)
        finished = unread == self.traces.offsets[variants + 1]
        final = np.empty_like(states)
        final[order] = np.where(finished, states, transitions[states, OTHER])
        return final

    @cached_property
    def _terminated(self) -> tuple[Integers, Integers, Integers]:
        """Each group's events and then one that never comes; NO_GROUP has only the latter."""
        ends = self.events.offsets[1:]
        events = np.insert(self.events.values, ends, len(self.traces.values)).astype(np.int32)
        firsts = np.append(self.events.offsets[:-1] + np.arange(len(ends)), len(events) - 1)
        return events, firsts, np.append(self.events.lengths, 0)
