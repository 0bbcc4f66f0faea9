"""The perspectives that need no network, by the name under which a model saves each."""

from nsad.detection.perspectives.amounts.perspective import Amounts
from nsad.detection.perspectives.base import Perspective
from nsad.detection.perspectives.people.perspective import People
from nsad.detection.perspectives.time.perspective import Time

PERSPECTIVES: dict[str, type[Perspective]] = {"time": Time, "amounts": Amounts, "people": People}
