"""A kept result must not outlive the code that made it."""

from hashlib import sha256
from pathlib import Path

ROOT = Path(__file__).parents[1]


def code_version() -> str:
    sources = sorted([*ROOT.glob("nsad/**/*.py"), *ROOT.glob("benchmarks/*.py")])
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
