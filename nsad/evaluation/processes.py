"""The three processes behind the sample logs, and one with awkward times."""

from nsad.declare.rule import Rule
from nsad.evaluation.flows import any_order, choice, maybe, sequence
from nsad.evaluation.simulation import Money, Process, RarePath, Share, Team


def purchasing() -> Process:
    quotes = sequence("Request quotes", "Select supplier")
    request = sequence("Create requisition", "Check budget", maybe(0.4, quotes))
    order = sequence(request, "Approve order", "Send order")
    goods = sequence("Receive goods", "Inspect goods")
    delivery = any_order(goods, "Receive invoice")
    payment = sequence("Match invoice", "Pay invoice", "Close order")
    ordinary = choice(
        (93, sequence(order, delivery, payment)),
        (7, sequence("Create requisition", "Check budget", "Reject requisition", "Close order")),
    )
    emergency = sequence("Create requisition", "Emergency order", "Check budget", "Send order")
    board = sequence("Refer to board", "Approve order", "Record board approval")
    refund = sequence("Return goods", "Match invoice", "Receive credit note")
    rare_paths = (
        RarePath(
            "Emergency order",
            8,
            sequence(emergency, delivery, "Approve order", payment),
            Rule("Response", ("Emergency order", "Approve order")),
        ),
        RarePath(
            "Board approval",
            6,
            sequence(request, board, "Send order", delivery, payment),
            Rule("Response", ("Refer to board", "Record board approval")),
        ),
        RarePath(
            "Returned goods",
            5,
            sequence(order, delivery, refund, "Pay invoice", "Close order"),
            Rule("Response", ("Return goods", "Receive credit note")),
        ),
    )
    teams = (
        Team("Requester", 12, {"Create requisition": 1}),
        Team("Controller", 3, {"Check budget": 4, "Reject requisition": 3}),
        Team("Buyer", 5, {"Request quotes": 5, "Select supplier": 30, "Send order": 2}),
        Team("Manager", 4, {"Approve order": 8}),
        Team("Duty manager", 2, {"Emergency order": 0.3}),
        Team("Board secretary", 1, {"Refer to board": 6, "Record board approval": 70}),
        Team("Storekeeper", 4, {"Receive goods": 35, "Inspect goods": 2, "Return goods": 6}),
        Team("Clerk", 4, {"Receive invoice": 25, "Match invoice": 6, "Receive credit note": 40}),
        Team("Accountant", 3, {"Pay invoice": 45, "Close order": 3}),
    )
    shares = (
        Share("invoiced", "Receive invoice", "amount", 0.7),
        Share("paid", "Pay invoice", "invoiced", 0.9),
    )
    money = Money("amount", 4_000, 1, shares, above=("Refer to board", 50_000))
    return Process("PO", teams, ordinary, rare_paths, money=money)


def hospital() -> Process:
    arrival = sequence("Register patient", "Triage")
    tests = choice(
        (25, sequence()), (35, "Blood test"), (20, "X-ray"), (20, any_order("Blood test", "X-ray"))
    )
    diagnosis = sequence("Examine patient", tests, "Diagnose")
    stay = sequence("Admit to ward", "Ward round", maybe(0.35, "Ward round"))
    surgery = sequence("Obtain consent", "Operate")
    care = choice((55, "Prescribe medication"), (30, stay), (15, sequence(surgery, stay)))
    leaving = sequence("Discharge patient", "Send bill")
    isolation = sequence(arrival, "Isolate patient", diagnosis, stay, "Discharge patient")
    transfer = sequence("Request transfer", "Prescribe medication", "Discharge patient")
    rare_paths = (
        RarePath(
            "Resuscitation",
            7,
            sequence("Resuscitate", diagnosis, "Register patient", stay, leaving),
            Rule("Response", ("Resuscitate", "Register patient")),
        ),
        RarePath(
            "Isolation",
            9,
            sequence(isolation, "Disinfect room", "Send bill"),
            Rule("Response", ("Isolate patient", "Disinfect room")),
        ),
        RarePath(
            "Transfer",
            4,
            sequence(arrival, diagnosis, transfer, "Hand over patient", "Send bill"),
            Rule("Precedence", ("Request transfer", "Hand over patient")),
        ),
    )
    doctors = {"Examine patient": 0.8, "Diagnose": 0.7, "Prescribe medication": 0.2}
    teams = (
        Team("Receptionist", 4, {"Register patient": 0.2}),
        Team("Nurse", 8, {"Triage": 0.2, "Admit to ward": 2}),
        Team("Doctor", 6, doctors | {"Ward round": 18, "Discharge patient": 3}),
        Team("Lab technician", 3, {"Blood test": 0.6}),
        Team("Radiographer", 2, {"X-ray": 0.8}),
        Team("Surgeon", 3, {"Obtain consent": 1, "Operate": 4}),
        Team("Emergency physician", 2, {"Resuscitate": 0.1}),
        Team("Hygiene nurse", 2, {"Isolate patient": 0.1, "Disinfect room": 1}),
        Team("Bed manager", 1, {"Request transfer": 0.5, "Hand over patient": 2}),
        Team("Billing clerk", 3, {"Send bill": 48}),
    )
    return Process("VISIT", teams, sequence(arrival, diagnosis, care, leaving), rare_paths, False)


def paper_writing() -> Process:
    background = sequence("Identify Problem", "Research Related Work")
    plan = sequence(background, "Develop Hypothesis")
    study = sequence("Experiment", choice((1, "Evaluate"), (1, "Conduct Study")), "Conclude")
    review = sequence("Submit", "Review", maybe(0.33, "Minor Revision", "Revise", "Resubmit"))
    ordinary = sequence(plan, study, review, "Final Decision")
    appeal = sequence("Appeal", "Review", "Decide Appeal")
    rare_paths = (
        RarePath(
            "Method paper",
            10,
            sequence(background, "Develop Method", study, review, "Final Decision"),
            Rule("Response", ("Develop Method", "Final Decision")),
        ),
        RarePath(
            "Registered report",
            6,
            sequence(plan, "Preregister", "Submit", "Review", study, "Final Decision"),
            Rule("Response", ("Preregister", "Experiment")),
        ),
        RarePath(
            "Appeal",
            5,
            sequence(plan, study, "Submit", "Review", appeal, "Final Decision"),
            Rule("Response", ("Appeal", "Decide Appeal")),
        ),
    )
    leads = {"Identify Problem": 1, "Develop Hypothesis": 30, "Develop Method": 60, "Conclude": 40}
    students = {"Research Related Work": 60, "Experiment": 120, "Evaluate": 45, "Revise": 50}
    teams = (
        Team("Researcher", 5, leads),
        Team("Student", 8, students | {"Conduct Study": 90}),
        Team("Corresponding author", 3, {"Submit": 20, "Resubmit": 8, "Preregister": 20}),
        Team("Reviewer", 10, {"Review": 200}),
        Team("Editor", 3, {"Minor Revision": 20, "Final Decision": 40}),
        Team("Head of group", 1, {"Appeal": 30}),
        Team("Editor in chief", 1, {"Decide Appeal": 90}),
    )
    return Process("PAPER", teams, ordinary, rare_paths)


def claims() -> Process:
    """Heavy tails, assessments that take longer for large claims, and a weekly payment run."""
    query = sequence("Request documents", "Receive documents")
    checks = any_order("Check policy", sequence(maybe(0.3, query), "Assess damage"))
    payment = sequence("Approve claim", "Pay claim")
    flow = sequence(
        "Register claim", checks, choice((85, payment), (15, "Reject claim")), "Close claim"
    )
    teams = (
        Team("Agent", 15, {"Register claim": 1, "Request documents": 2, "Receive documents": 30}),
        Team("Handler", 6, {"Check policy": 3, "Close claim": 2}),
        Team("Assessor", 8, {"Assess damage": 10}),
        Team("Team lead", 3, {"Approve claim": 5, "Reject claim": 5}),
        Team("Payment run", 1, {"Pay claim": 1}),
    )
    shares = (Share("paid", "Pay claim", "claimed", 0.6),)
    money = Money("claimed", 1_200, 1.2, shares, slows={"Assess damage": 0.7})
    return Process("CLAIM", teams, flow, money=money, spread=0.9, weekly=("Pay claim",))
