"""Reading a file as an earlier one was read, so that the same work gets the same names."""

from dataclasses import replace

from nsad.log.eventlog import ACTIVITY, TIMESTAMP
from nsad.log.read.columns import CLOCK, ROLES, called, guess_columns
from nsad.log.read.options import ReadOptions
from nsad.log.read.raw_table import RawTable


def carried_over(table: RawTable, options: ReadOptions, like: ReadOptions) -> ReadOptions:
    """`options`, with the choices that they leave open made as in `like`, where `table` allows.

    What belongs to one file (encoding, separator, header row, sheet, skipped rows) is not carried.
    """
    given = {getattr(options, role) for role in ROLES} - {""}
    carried = {
        role: name
        for role in ROLES
        if getattr(options, role) is None and (name := getattr(like, role)) not in (None, *given)
        if name == "" or called(name, table.frame)
    }
    if TIMESTAMP not in carried:
        carried.pop(CLOCK, None)
    merged = replace(options, **carried, lifecycle=options.lifecycle or like.lifecycle)
    if like.classifier and not options.classifier and not options.activity:
        further = like.classifier.split("+")[1:]
        first = guess_columns(table, merged)[ACTIVITY]
        if first and further and set(further) <= set(table.frame):
            return replace(merged, classifier="+".join([first, *further]))
    return merged
