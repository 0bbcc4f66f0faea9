"""How a `sequence` model of format 1 scores."""

import numpy as np
import torch
from torch import Tensor

from nsad.log.eventlog import Floats, Integers, Traces
from nsad.neural.autoencoder import Scorer, pool_odds
from nsad.neural.batching import batches_of, similar_batches
from nsad.neural.encoding import flows_of
from nsad.neural.format_1.networks import FlowNetwork, ValueNetwork
from nsad.neural.format_1.pattern_counts import FlowCounts, ValueCounts

SCORING_ROWS = 8000
VALUE_PRIOR = -1.8  # in log odds


class RecurrentScorer(Scorer):
    knows_values_only = True
    surprise_weight: Tensor

    def __init__(self, sizes: list[int], longest: int) -> None:
        super().__init__(sizes, longest)
        self.flow, self.flow_tallies = FlowNetwork(sizes[0]), FlowCounts()
        self.values, self.value_tallies = ValueNetwork(sizes[0], len(sizes) - 1), ValueCounts()
        self.register_buffer("surprise_weight", torch.zeros(()))

    @torch.no_grad()
    def errors(self, cases: Traces) -> Floats:
        log_odds = np.empty(cases.values.shape, np.float32)
        variant_of = flows_of(cases).variants.of_case
        examples = np.unique(variant_of, return_index=True)[1]
        for indices in similar_batches(examples, cases.lengths, SCORING_ROWS):
            batch = cases.take(indices)
            forward, backward, faults = self.flow(batch, self.flow_tallies.features(batch))
            surprise = self.surprise_weight * forward.minimum(backward)
            log_odds[cases.events_of(indices), 0] = faults + surprise
        log_odds[:, 0] = log_odds[cases.events_of(examples[variant_of]), 0]
        if cases.values.shape[1] > 1:
            for indices in batches_of(np.arange(len(cases)), cases.lengths, SCORING_ROWS):
                batch = cases.take(indices)
                faults = self.values(batch, self.value_tallies.features(batch))
                log_odds[cases.events_of(indices), 1:] = faults + VALUE_PRIOR
        return np.logaddexp(0, log_odds)

    def pool(self, errors: Floats, offsets: Integers) -> Floats:
        return pool_odds(errors, offsets)
