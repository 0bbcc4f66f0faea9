"""What exporting tools and their users call each kind of column."""

import re

# Names that leave no doubt, best first, as `plain` spells them.
SURE = {
    "case": "caseconceptname caseid casekey case caseidentifier casenumber casenr caseno "
    "traceid trace processinstanceid processinstance procinstid fallid fallnummer fall",
    "activity": "conceptname eventconceptname activity activityname activityen activityde "
    "activitylabel eventname aktivität aktivitaet activiteit activité actividad atividade",
    "timestamp": "timetimestamp eventtimetimestamp timestamp eventtime eventtimestamp "
    "completetimestamp endtimestamp completetime completiontime endtime zeitstempel",
    "resource": "orgresource eventorgresource resource resourcename resourceid originator "
    "ressource",
    "sorting": "sorting sortingcolumn sortkey sortorder sort",
    "transition": "lifecycletransition eventlifecycletransition lifecycle lifecycleid",
}

_THINGS = (
    "case|order|purchaseorder|po|patient|ticket|incident|issue|claim|request|application|invoice|"
    "document|session|instance|process|workflow|vorgang|auftrag|auftrags|bestell|bestellung|zaak"
)

# Patterns for names that may mean the role, in groups from likely to possible.
LIKELY = {
    "case": [r"case.*(id|key)", rf"({_THINGS})(id|key|no|nr|num|number|nummer|ref)?"],
    "activity": [
        r"activity(?!instance|id|.*(time|date|key)).*|(event|task|action|step|operation)(name)?",
        r"eventtype|activityid|tätigkeit|schritt|ereignis|aktion",
        r"(new|to)?(status|state|stage)",
    ],
    "timestamp": [
        r"(event|activity)?(datetime|date|time|ts|datum|zeit|uhrzeit|zeitpunkt|when)(utc)?",
        r"(end|ende|complet|finish)(e|ed|ion)?(date|time|datetime|at|on|ts|zeit)?",
        r"(start|begin)(ed|n)?(date|time|datetime|timestamp|at|on|ts|zeit)?",
        r".*(timestamp|elapsed).*|seconds",
    ],
    "resource": [
        r"(user|employee|performer|agent|operator|worker|actor|staff|clerk|assignee)(name|id)?|"
        r"(performed|executed|changed|handled|done)by|bearbeiter|benutzer|mitarbeiter|who",
        r"orggroup",
        r"orgrole",
    ],
    "sorting": [r"(event)?(seq|sequence|order|index|position)(no|nr|number)?|eventn[or]"],
    "transition": [r".*"],  # its values give it away
}

START, END = LIKELY["timestamp"][2], LIKELY["timestamp"][1] + "|.*timestamp|eventtime"
DATE_ONLY, CLOCK_ONLY = r"date|datum|day", r"time|uhrzeit|zeit"

# Words of columns that identify a case or give away the answer.
UNFIT_WORDS = frozenset(
    {"id", "ids", "key", "uuid", "guid", "nr", "no", "number", "index", "variant", "variants"}
    | {"label", "labels", "anomaly", "anomalous", "outlier", "flagged", "truth", "fraud"}
)


def plain(name: str) -> str:
    """`Case ID`, `case_id` and `case:id` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def roles_named(cells: list[str]) -> int:
    """How many of case, activity and time a would-be header names."""
    names = {plain(cell) for cell in cells}
    return sum(
        any(
            name in SURE[role].split() or re.fullmatch("|".join(LIKELY[role]), name)
            for name in names
        )
        for role in ("case", "activity", "timestamp")
    )
