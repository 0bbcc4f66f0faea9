"""What a user may choose about training. Light enough for `nsad --help` to import."""

import math
from dataclasses import dataclass

from nsad.errors import NsadError

# By name, where each autoencoder is found once it is needed.
AUTOENCODERS = {
    "sequence": "nsad.neural.sequence.autoencoder:SequenceAutoencoder",
    "paper": "nsad.neural.dense.autoencoder:DenseAutoencoder",
}
FORMAT_1_AUTOENCODERS = AUTOENCODERS | {"sequence": "nsad.neural.format_1.scorer:RecurrentScorer"}
METHODS = tuple(AUTOENCODERS)
MAX_ATTRIBUTES = 10


@dataclass(frozen=True)
class Settings:
    method: str = METHODS[0]
    attributes: tuple[str, ...] = ()  # beyond the activity and the resource
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise NsadError(f"There is no method '{self.method}'. Choose {' or '.join(METHODS)}.")
        if len(self.attributes) > MAX_ATTRIBUTES:
            raise NsadError(f"Choose at most {MAX_ATTRIBUTES} attributes.")
        if self.seed < 0:
            raise NsadError("The seed cannot be negative.")


@dataclass(frozen=True)
class LossWeights:
    """The paper's λ_rec and λ_sat."""

    reconstruction: float = 1.0
    satisfiability: float = 1.0

    def __post_init__(self) -> None:
        if not (0 <= self.reconstruction < math.inf and 0 <= self.satisfiability < math.inf):
            raise NsadError("A loss weight must be a number from zero upwards.")
