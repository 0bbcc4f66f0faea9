"""Where `app.py`, `pages/` and `sample_logs/` are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries them inside the package; a checkout has them beside it.
BUNDLE = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
