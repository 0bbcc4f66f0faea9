"""What exporting tools and their users call each kind of column."""

import re
from collections.abc import Iterable

# Names that leave no doubt, best first, as `plain` spells them.
_SURE = {
    "case": "caseconceptname caseid casekey case caseidentifier casenumber casenr caseno "
    "traceid trace processinstanceid processinstance procinstid fallid fallnummer fall",
    "activity": "conceptname eventconceptname activity activityname activityen activityde "
    "activitylabel eventname aktivität aktivitaet activiteit activité actividad atividade",
    "timestamp": "timetimestamp eventtimetimestamp timestamp eventtime eventtimestamp "
    "completetimestamp endtimestamp completetime datetime zeitstempel",
    "resource": "orgresource eventorgresource resource resourcename resourceid originator "
    "ressource",
    "sorting": "sorting sortingcolumn sortkey sortorder",
    "transition": "lifecycletransition eventlifecycletransition lifecycle lifecycleid",
}
SURE = {role: tuple(listing.split()) for role, listing in _SURE.items()}

_THING = (
    "order|purchaseorder|salesorder|po|patient|ticket|incident|issue|claim|request|application|"
    "invoice|document|session|instance|vorgangs?|auftrags?|bestell(ung)?|zaak|dossier|caso|cas"
)
_ID = "id|key|no|nr|num|number|nummer|ref"
_WHEN = "(date|time|datetime|timestamp|at|on|ts|zeit|datum)?"
START = rf"(event|activity)?(start|begin)(ed|n)?{_WHEN}"
END = rf"(event|activity)?(end|complet|finish)(e|ed|ion)?{_WHEN}"
NOT_EVENT_TIME = r"(?i)^case:|^\(case\)|(\b|_)due|deadline|birth"

# Patterns for names that may mean the role, from likely to possible.
LIKELY = {
    "case": [r"case.*(id|key)", rf"({_THING})({_ID})?|(process|workflow)({_ID})"],
    "activity": [
        r"activity(?!instance|.*(id|time|date|key)).*|(event|task|action|act|step|operation)(name)?",
        r"eventtype|activityid|tätigkeit|schritt|ereignis|aktion",
        r"(new|to)?(status|state|stage)",
    ],
    "timestamp": [
        r"(event|activity)?(datetime|u?date|time|ts|datum|zeit|uhrzeit|zeitpunkt|when)(utc)?",
        END,
        START,
        r".*(timestamp|elapsed).*|(time)?(seconds|s|ms)|t",
    ],
    "resource": [
        r"(user|employee|performer|agent|operator|worker|actor|staff|clerk|assignee)(name|id)?|"
        r"(performed|executed|changed|handled|done)by|bearbeiter|benutzer|mitarbeiter|who",
        r"orggroup",
        r"orgrole",
    ],
    "sorting": [r"(event)?(seq|sequence|order|index|position|sort)(no|nr|number)?|eventn[or]"],
    "transition": [r".*"],  # its values give it away
}


def plain(name: str) -> str:
    """`Case ID`, `case_id` and `case:id` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def roles_named(cells: Iterable[str]) -> int:
    """How many of case, activity and time a would-be header names."""
    names = {plain(cell) for cell in cells}
    patterns = (
        "|".join([*SURE[role], *LIKELY[role]]) for role in ("case", "activity", "timestamp")
    )
    return sum(any(re.fullmatch(pattern, name) for name in names) for pattern in patterns)
