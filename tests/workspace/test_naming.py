import pandas as pd

from nsad.log.read.reader import read_log
from nsad.workspace.views.naming import Names, choose_name_column, name_columns, names_of


def coded_log(names):
    return read_log(pd.DataFrame({"case": "1", "activity": list(names), "task": names.values()}))


def test_chosen_names_are_kept_with_the_project_and_cover_later_logs(store):
    project = store.create("1.csv", coded_log({"A_1": "send", "A_10": "pay", "A_2": "close"}))
    project.add_log("2.csv", coded_log({"A_1": "mail", "A_3": "appeal"}))
    sentence = "'A_10' came after 'A_1' and 'A_3', by 'B_1', in case A_2."
    assert (name_columns(project), names_of(project).rewrite(sentence)) == (["task"], sentence)
    choose_name_column(project, "task")
    assert names_of(store.import_project(project.database.export())).rewrite(sentence) == (
        "'pay (A_10)' came after 'send (A_1)' and 'appeal (A_3)', by 'B_1', in case A_2."
    )


def test_codes_and_names_are_taken_literally():
    names = Names({"a": r"\1", "a's (.*)": "odd", "b": "same (b)"})
    assert names.rewrite("'a's (.*)', 'a', 'b'") == r"'odd (a's (.*))', '\1 (a)', 'same (b)'"
