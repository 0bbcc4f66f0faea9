"""Strict and safe XML parsing."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nsad.errors import NsadError
from nsad.log import limits
from nsad.log.eventlog import Integers
from nsad.log.read.source import BLOCK_BYTES, decoded, encoding_of, peek

Attributes = dict[str, str]

_DECLARATION = rb"""<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)"""
_NO_MARKUP = re.compile(r"<(?:!--.*?(-->|\Z)|!\[CDATA\[.*?(\]\]>|\Z)|\?.*?(\?>|\Z))", re.DOTALL)
_SELF_CLOSING = r"""^(?:[^>"']|"[^"]*"|'[^']*')*/>"""


@dataclass(frozen=True, eq=False)
class Tags:
    """The start tags in a stretch of a file. Each distinct tag is parsed once."""

    names: list[str]  # of the distinct tags
    attributes: list[Attributes]  # of the distinct tags
    codes: Integers  # for each tag in turn, which of them it is
    depths: Integers
    lines: Integers


@contextmanager
def strict_parser() -> Iterator[expat.XMLParserType]:
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = _refuse_definitions
    try:
        yield parser
    except expat.ExpatError as error:
        raise NsadError(f"The file is incomplete or damaged: {error}.") from error


def parsed_blocks(stream: IO[bytes], parser: expat.XMLParserType) -> Iterator[str]:
    """The text, block by block, as `parser` accepts it."""
    declared = re.match(_DECLARATION, peek(stream))
    with decoded(stream, declared[1].decode() if declared else encoding_of(stream)) as text:
        while block := text.read(BLOCK_BYTES):
            parser.Parse(block)
            yield block
    parser.Parse("", True)


def start_tags(stream: IO[bytes]) -> Iterator[Tags]:
    """In well-formed XML, each `<` outside comments starts a tag, so Arrow can cut the text up.

    That takes a fraction of the time of a call into Python for every element.
    """
    depth, line, held_back = 0, 1, ""
    with strict_parser() as parser:
        for block in parsed_blocks(stream, parser):
            text, held_back = _whole_tags(held_back + block)
            limits.enforce(
                len(held_back), limits.MAX_TAG_LENGTH, "characters in a tag", "Is it XES?"
            )
            tags, depth, line = _tags_in(text, depth, line)
            yield tags
        yield _tags_in(_whole_tags(held_back + "<")[0], depth, line)[0]


def _whole_tags(text: str) -> tuple[str, str]:
    """The text without comments, up to what may be unfinished; and that rest."""
    rest = ""

    def blanked(found: re.Match[str]) -> str:
        nonlocal rest
        if any(found.groups()):
            return "\n" * found[0].count("\n")
        rest = found[0]
        return ""

    text = _NO_MARKUP.sub(blanked, text) if "!" in text or "?" in text else text
    end = len(text) if rest or "<" not in text else text.rindex("<")
    return text[:end], text[end:] + rest


def _tags_in(text: str, depth: int, line: int) -> tuple[Tags, int, int]:
    """The tags, and the depth and line at which the text ends."""
    before, _, text = text.partition("<")
    pieces = pc.split_pattern(pa.array([text], pa.string()), "<").values.dictionary_encode()
    distinct, codes = pieces.dictionary, pieces.indices.to_numpy()
    starts, ends, closed = (
        pc.match_substring_regex(distinct, pattern).to_numpy(zero_copy_only=False)
        for pattern in ("^[^/!]", "^/", _SELF_CLOSING)
    )
    steps = ((starts & ~closed).astype(np.int32) - ends)[codes]
    breaks = pc.count_substring(distinct, "\n").to_numpy()[codes]
    depths, lines = depth + steps.cumsum(), line + before.count("\n") + breaks.cumsum()
    kept = starts[codes]
    tags = Tags(
        *_parsed(distinct.filter(starts)),
        (starts.cumsum() - 1)[codes[kept]],
        (depths - steps)[kept],
        (lines - breaks)[kept],
    )
    return tags, int(depths[-1]), int(lines[-1])


def _parsed(tags: pa.Array) -> tuple[list[str], list[Attributes]]:
    names: list[str] = []
    attributes: list[Attributes] = []

    def start(name: str, xml: Attributes) -> None:
        names.append(name)
        attributes.append(xml)

    parser = expat.ParserCreate()
    parser.Parse("<tags>")
    parser.StartElementHandler = start
    parser.Parse("<".join(["", *tags.to_pylist()]))
    return names, attributes


def _refuse_definitions(name: str, outside: str | None, public: str | None, inside: int) -> None:
    if outside or inside:
        raise NsadError(
            "The file declares XML entities or an outside DTD, which are never expanded."
        )
