import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsad.errors import NsadError
from nsad.log.read import delimited
from nsad.log.read.options import BadRows, ChoiceNeeded


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\ncase;activity\n1;A\n1;B",
        "case|activity|note\n1|A|x, y, z\n1|B|x; y",
        'case, activity\n1, "A"\n1, "B"',
        "Report:,Orders,\nMade:,2024-03-01,\n,,\ncase,activity,note\n1,A,\n1,B,",
        ",case,activity\n0,1,A\n1,1,B",
        "case,activity,,\r\r\n1,A,,\r\r\n1,B,,\r\r\n",
        "case,activity,note\n1,A\n1,B,x,,",
        'case,activity,note\n1,A,"two\nlines"\n1,B,5" pipe',
        "\ufeffcase,activity,note\n1,A,\n\ufeffcase,activity,note\n1,B,",
        'case,activity\n="1",A\xa0\n 1 ,B',
        "1,B,2024-03-02\n1,A,2024-03-01",
    ],
)
def test_untidy_files_read_like_tidy_ones(traces, content):
    assert traces(content) == {"1": ["A", "B"]}


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "Prüfung"),
        ("utf-16", "Prüfung"),
        ("utf-16-be", "Prüfung"),
        ("cp1252", "Prüfung"),
        ("cp1252", "Facture réglée – 5 €"),
        ("cp1251", "Проверка заказа клиента"),
        ("shift_jis", "注文を確認する"),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 20_000])
def test_encodings(traces, encoding, name, plain_rows):
    content = "case,activity\n" + "1,Order\n" * plain_rows + f"2,{name}\n"
    assert traces(content.encode(encoding))["2"] == [name]


@pytest.mark.parametrize(
    ("name", "encoding"), [("Order", "ascii"), ("Order", "utf-16-le"), ("Prüfung", "utf-8")]
)
def test_the_notes_name_the_encoding(read, name, encoding):
    log = read(f"case,activity\n1,{name}\n".encode(encoding))
    assert f"The file is text, with columns separated by commas (--encoding {encoding})." in (
        log.notes
    )


def test_the_encoding_can_be_named(traces):
    assert traces("case,activity\n1,Łódź".encode("cp1250"), encoding="cp1250") == {"1": ["Łódź"]}
    with pytest.raises(ChoiceNeeded, match="not text in the encoding 'utf-8'"):
        traces("case,activity\n1,Łódź".encode("cp1250"), encoding="utf-8")


def test_one_accent_spelled_two_ways_is_one_activity(read):
    assert read("case,activity\n1,Pru\u0308fung\n1,Prüfung").activities == ["Prüfung"]


@pytest.mark.parametrize("rest", ['1,B,"open\n1,C,x\n', '1,B,"open\n1,C,"x"\n', '1,B,"cut'])
def test_a_stray_quote_swallows_no_rows(read, rest):
    with pytest.raises(NsadError, match="Line 3 has a stray quotation mark"):
        read("case,activity,note\n1,A,x\n" + rest)


def test_bad_rows_are_named_as_a_spreadsheet_numbers_them_and_skipped_on_request(read):
    content = "Title\n\ncase,activity\n1,A\n\n1,\n1,B, final\n1.23457E+11,C\n1,D"
    with pytest.raises(
        BadRows, match="3 of 5.*row 6 has no activity.*row 7 has more.*row 8.*rounded"
    ):
        read(content)
    log = read(content, skip_bad_rows=True)
    assert log.trace(0) == ["A", "D"]
    assert any(note.startswith("Skipped 3 of 5") for note in log.notes)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    names=st.lists(st.text('ab ,;\t"\n', max_size=5).map("<{}>".format), min_size=1, max_size=12),
    separator=st.sampled_from(",;\t|"),
    chunk=st.integers(1, 40),
)
def test_reads_what_the_csv_module_writes_wherever_chunks_end(traces, names, separator, chunk):
    text = io.StringIO()
    padding = [(0, "first")] * 5
    rows = [("case", "activity"), *padding, *((1, name) for name in names)]
    csv.writer(text, delimiter=separator).writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", chunk)
        patch.setattr(delimited, "_HEAD_CHARACTERS", 30)
        assert traces(text.getvalue())["1"] == names


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1256", ["فتح طلب جديد", "موافقة المدير"]),
        ("gbk", ["创建订单", "经理批准"]),
        ("cp949", ["주문 생성", "관리자 승인"]),
    ],
)
def test_encodings_of_other_scripts(traces, encoding, names):
    rows = "".join(f"{case},{name}\n" for case in range(20) for name in names)
    assert traces(f"case,activity\n{rows}".encode(encoding))["0"] == names


@pytest.mark.parametrize("last", ["timestamp", "activity", "resource"])
def test_a_file_cut_anywhere_in_its_last_row_is_refused(read, last):
    cells = {
        "case": "{}",
        "activity": "Pay fine",
        "timestamp": "2024-03-15 09:30",
        "resource": "Bo",
    }
    names = sorted(cells, key=last.__eq__)
    rows = [",".join(cells[name] for name in names).format(case) for case in range(60)]
    whole = "\n".join([",".join(names), *rows])
    assert len(read(whole)) == 60
    for missing in range(1, len(rows[-1])):
        with pytest.raises(BadRows, match="row 61 is cut off"):
            read(whole[:-missing])


@pytest.mark.parametrize(
    "title",
    [
        "Orders by case, status, date",
        "Orders by case, status, date;;;",
        "Report;Purchasing;As of;31.03.2024",
        "Report;Purchasing;North;Final",
        "From;01.03.2024\nTo;31.03.2024\n",
    ],
)
def test_a_title_decides_neither_separator_nor_header(traces, title):
    content = f"{title}\nNr;Was;Wann;Wert\n1;B;26.03.2024;1,5\n1;A;25.03.2024;2,5\n"
    assert traces(content, case="Nr", activity="Was") == {"1": ["A", "B"]}


def test_separator_and_header_row_can_be_named(traces):
    content = "case~activity\nNr~Was\nK~A, B\nK~C\n"
    columns = {"case": "Nr", "activity": "Was"}
    assert traces(content, separator="~", header_row=2, **columns) == {"K": ["A, B", "C"]}
    columns = {"case": "column 1", "activity": "column 2"}
    assert traces("K\tA\nK\tB\n", separator="tab", header_row=0, **columns) == {"K": ["A", "B"]}
    for wrong in ({"separator": "ab"}, {"header_row": 9}, {"header_row": -1}, {"encoding": "hex"}):
        with pytest.raises(ChoiceNeeded) as asked:
            traces(content, **wrong)
        assert asked.value.option in wrong
