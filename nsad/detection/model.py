"""What training leaves behind: a pretrained model, and what fine-tuning adds to it."""

import pkgutil
from dataclasses import dataclass

from nsad.declare.rule import Rule
from nsad.detection.excuses import Excuse
from nsad.detection.settings import AUTOENCODERS
from nsad.neural.autoencoder import Autoencoder
from nsad.neural.encoding import Vocabulary


@dataclass(frozen=True, eq=False)
class Model:
    vocabulary: Vocabulary
    autoencoder: Autoencoder
    threshold: float
    normal_traces: list[list[str]]  # commonest first


@dataclass(frozen=True, eq=False)
class Tuning:
    rules: tuple[Rule, ...]
    autoencoder: Autoencoder
    threshold: float
    excuses: tuple[Excuse, ...]  # one for each rule, if the autoencoder is selective
    approved_traces: list[list[str]]
    satisfiability: dict[str, float]  # by rule


def new_autoencoder(method: str, vocabulary: Vocabulary, longest: int) -> Autoencoder:
    return pkgutil.resolve_name(AUTOENCODERS[method])(vocabulary.sizes, longest)
