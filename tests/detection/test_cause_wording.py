import pytest

from nsad.detection.cause_wording import describe_cause

SAID = {
    "Not Response[Pay, Send]": "'Send' comes after 'Pay'.",
    "Precedence[Approve, Pay]": "'Pay' happens without 'Approve' before it.",
    "Absence3[Pay]": "'Pay' happens more than twice.",
    "Absence[Pay] |A.resource is K |": "A case has 'Pay' done by K.",
    "Response[Triage, Drug] | | |0,1,h": "'Drug' does not follow 'Triage' within 1 hour.",
    "Not Precedence[Ask, Approve] | | |0,1,m": "'Approve' comes after 'Ask' within 1 minute.",
    "Precedence[Ask, Pay] | | |0,3,d": "'Pay' happens without 'Ask' in the 3 days before it.",
    "Precedence[Ask, Pay] | | |0,1,h": "'Pay' happens without 'Ask' in the hour before it.",
    "Chain Precedence[Ask, Pay] | | |0,3,d": (
        "The step before 'Pay' is not 'Ask', or is more than 3 days earlier."
    ),
    "Not Chain Precedence[Ask, Pay] | | |30,inf,d": (
        "'Pay' comes at least 30 days after 'Ask', with no step in between."
    ),
    "Not Response[Ask, Pay] | | |1,2,d": "'Pay' comes 1 to 2 days after 'Ask'.",
    "Not Responded Existence[Ask, Approve] | |same resource |": (
        "A case has both 'Ask' and 'Approve' done by the same person."
    ),
    "Exactly2[Sign]": "A case breaks this rule: Every case has 'Sign' exactly twice.",
    "New name: K": "New name: K.",
}


@pytest.mark.parametrize("cause", SAID)
def test_a_cause_says_what_happens_and_not_what_should(cause):
    assert describe_cause(cause) == SAID[cause]
