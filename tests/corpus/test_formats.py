"""The same pairs come out of every format, however the file was saved."""

import csv
import gzip
import io
import json

import openpyxl
import pyarrow
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from tfsumm import UserError
from tfsumm.corpus import decoding
from tfsumm.corpus.options import ReadOptions
from tfsumm.corpus.paths import files_of
from tfsumm.corpus.reading import read_predictions, read_records

PAIRS = [
    ('"Rain," she said; the café on Mill Lane shut early, and nobody minded.', "Rain shuts café"),
    ("岚江市今天下了大雨，河边的茶馆提前关门。没有人抱怨。", "大雨让茶馆关门"),
    ("The 5:15 ferry left on time for once. Passengers cheered.", "Ferry is punctual"),
]
OBJECTS = [{"text": text, "summary": summary} for text, summary in PAIRS]
HEADER = ("text", "summary")


def table(rows, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def lcsts(pairs, labels=None):
    return "".join(
        f"<doc id={number}>\n"
        + (f"    <human_label>{labels[number]}</human_label>\n" if labels else "")
        + f"    <summary>\n        {summary}\n    </summary>\n"
        + f"    <short_text>\n        {text}\n    </short_text>\n</doc>\n"
        for number, (text, summary) in enumerate(pairs)
    )


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def parquet_file(objects):
    parquet.write_table(pyarrow.Table.from_pylist(objects), saved := io.BytesIO(), row_group_size=2)
    return saved.getvalue()


JSON_LINES = "".join(json.dumps(one, ensure_ascii=False) + "\n" for one in OBJECTS)
TEXT_FILES = {
    "lines.jsonl": JSON_LINES,
    "lines.json": JSON_LINES,
    "lines.csv": JSON_LINES,
    "array.jsonl": json.dumps(OBJECTS),
    "array.txt": json.dumps(OBJECTS, indent=2),
    "indented.json": "\n".join(json.dumps(one, indent=2) for one in OBJECTS),
    "wrapped.json": json.dumps({"version": 1, "data": OBJECTS}, indent=2),
    "plain.csv": table([HEADER, *PAIRS]),
    "semicolons.csv": table([HEADER, *PAIRS], ";"),
    "hinted.csv": "sep=;\n" + table(PAIRS, ";"),
    "titled.csv": table([["Summary"], ["Made on", "Monday"], [], (" Article", "TITLE"), *PAIRS]),
    "gaps.csv": table([(*HEADER, ""), PAIRS[0], ["", "", ""], [], *PAIRS[1:]]),
    "joined.csv": table([HEADER, PAIRS[0]]) + "\ufeff" + table([HEADER, *PAIRS[1:]]),
    "headless.csv": table([pair[::-1] for pair in PAIRS]),
    "quoted.tsv": table([HEADER, *PAIRS], "\t"),
    "unquoted.tsv": "".join(f"{text}\t{summary}\n" for text, summary in PAIRS),
    "unquoted.txt": "".join(f"{summary}\t{text}\n" for text, summary in PAIRS),
    "excel.txt": table([("正文", "标题"), *PAIRS], "\t"),
    "PART_I.txt": lcsts(PAIRS),
}
SAVINGS = {
    "clean": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "blank lines": lambda text: f"{text}\n\n".encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_text_formats_give_the_same_pairs(write, pairs, name):
    for saving, save in SAVINGS.items():
        path = write(name + ".gz" * (saving == "gzip"), save(TEXT_FILES[name]))
        assert pairs(path) == PAIRS, saving


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16", "utf-16-le"])
def test_another_encoding_needs_the_flag(write, pairs, encoding):
    path = write("pairs.csv", table([HEADER, *PAIRS]).encode(encoding))
    with pytest.raises(UserError, match=r"pairs.csv:[12]: .*--encoding"):
        pairs(path)
    assert pairs(path, encoding=encoding) == PAIRS


def test_a_bad_byte_is_placed_on_its_line(write, pairs):
    with pytest.raises(UserError, match=r"pairs.jsonl:3001: "):
        pairs(write("pairs.jsonl", JSON_LINES.encode() * 1000 + b'{"text": "\xff"}\n'))


def test_parquet_and_workbooks(write, pairs, capsys):
    assert pairs(write("train-00000.parquet", parquet_file(OBJECTS))) == PAIRS
    assert pairs(write("headless.xlsx", workbook(PAIRS))) == PAIRS
    shifted = [["Report"], [], *[(None, *row) for row in (HEADER, *PAIRS)]]
    assert pairs(write("pairs.xlsx", workbook([["Read me first"]], shifted))) == PAIRS
    assert 'only the sheet "Sheet1" of 2' in capsys.readouterr().err


def test_cells_may_be_long_and_have_several_lines(write):
    rows = [HEADER, ("One.\r\nTwo.", "a\nb"), ("word " * 100_000 + "end", "long")]
    for name, separator in (("pairs.csv", ","), ("pairs.tsv", "\t")):
        first, second = read_records([write(name, table(rows, separator))])
        assert (first.text, first.summary, first.where) == ("One.\nTwo.", "a\nb", f"{name}:2")
        assert (second.text, second.where) == (rows[2][0], f"{name}:5")


def test_a_stray_quote_in_unquoted_tsv_swallows_nothing(write, pairs):
    rows = [('"It began well.', "Start"), ("It went on.", "Middle"), ('It ended."', "End")] * 2
    assert pairs(write("pairs.tsv", "".join(f"{a}\t{b}\n" for a, b in rows))) == rows


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.text(), st.text()), min_size=1, max_size=5), st.integers(1, 40))
def test_json_streams_wherever_its_pieces_are_cut(write, monkeypatch, rows, piece_length):
    monkeypatch.setattr(decoding, "PIECE_LENGTH", piece_length)
    objects = [{"text": text, "summary": summary, "score": 1.5e-7} for text, summary in rows]
    for content in (json.dumps(objects), json.dumps(objects, indent=1)):
        assert [record.fields for record in read_records([write("a.json", content)])] == objects


@pytest.mark.parametrize("content", [JSON_LINES * 9000, json.dumps(OBJECTS * 9000)], ids=len)
def test_records_come_before_the_file_is_read_to_its_end(write, content):
    assert next(read_records([write("big.json", content.encode() + b"\xff")])).text == PAIRS[0][0]


def test_folders_of_stories_are_read_in_natural_order(write, pairs):
    write("news/10.story", "Last.\n\n@highlight\n\nOne\n\n@highlight\n\nTwo\r\nlines")
    write("news/2.txt", "First.\n\nSecond.\n@highlight\nOnly")
    write("news/more/bare.story", "No summary.")
    write("news/.hidden.txt", "Not news.")
    write("news/README.md", "Not news.")
    expected = [("First.\n\nSecond.", "Only"), ("Last.", "One\nTwo lines"), ("No summary.", "")]
    assert pairs("news") == expected
    assert [path.name for path in files_of(["news"])] == ["2.txt", "10.story", "bare.story"]


@pytest.mark.parametrize(
    "names", [("a.src", "a.tgt"), ("a.source", "a.target.gz"), ("src-val.txt", "tgt-val.txt")]
)
def test_parallel_files(write, pairs, names):
    write(names[0], "First text.\n\nSecond text.\nThird text.\n\n\n")
    write(names[1], "<t> one </t> <t> two </t>\n\n\nthree")
    expected = [("First text.", "one\ntwo"), ("Second text.", ""), ("Third text.", "three")]
    assert pairs(names[0]) == pairs(names[1]) == pairs(*names) == expected
    assert [str(path) for path in files_of(names[:1])] == list(names)


def test_lcsts_scores_filter_only_where_there_are_any(write, pairs, capsys):
    assert pairs(write("III.txt", lcsts(PAIRS, [5, 2, 3])), min_score=3) == PAIRS[::2]
    assert "left out 1 " in capsys.readouterr().err
    unescaped = [("a < b & <b>c</b>", "R&D")]
    assert pairs(write("I.txt", lcsts(unescaped)), min_score=3) == unescaped


BROKEN = {
    "cut.jsonl": (JSON_LINES + '{"text": "a\n' + JSON_LINES, r":4: broken JSON"),
    "open.jsonl": (JSON_LINES + '{"text": "a",\n' + JSON_LINES, r":4: broken JSON"),
    "cut.json": (json.dumps(OBJECTS)[:-9], r":1 \(record 3\): broken JSON"),
    "open.json": (json.dumps(OBJECTS)[:-1], "never closed"),
    "deep.json": ('{"text": ' + "[" * 100_000, "too deep"),
    "numbers.json": ("[1, 2]", "not a JSON object"),
    "nested.json": ('{"text": {"0": "a"}, "summary": {"0": "b"}}', ":1: .* is not text"),
    "cut.jsonl.gz": (gzip.compress(JSON_LINES.encode())[:-20], r":\d: the gzip data is cut off"),
    "wide.csv": ("text,summary\na,b\nc, d,e\n", ":3: the table has 2 columns but this row has 3"),
    "split.csv": ("text,summary\na\nb,c\n", ":2: the table has 2 columns but this row has 1"),
    "open.csv": ('text,summary\na,b\n"c,d\ne,f\n', ":3: a quoted cell is not closed"),
    "PART_II.txt": (lcsts(PAIRS)[:-20], ":17: this <doc> is broken"),
    "cut.parquet": (parquet_file(OBJECTS)[:-30], "not a whole Parquet file"),
    "cut.xlsx": (workbook(PAIRS)[:-30], "not a whole Excel workbook"),
    "pairs.pkl": (b"\x80\x04N.", "export it as JSON Lines"),
    "alone.src": ("A text.\n", r"\.tgt file"),
    "article.txt": ("A text.\n", "no summary"),
    "labels.json": ('{"doc": "a\\nb", "summaries": "c", "labels": "1"}', ":1: .*a 0 or a 1"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_one_line_with_its_place(write, pairs, name):
    content, message = BROKEN[name]
    with pytest.raises(UserError, match=f"^{name}.*{message}") as error:
        pairs(write(name, content))
    assert "\n" not in str(error.value)


def test_parallel_files_must_be_equally_long(write, pairs):
    write("a.tgt", "one\n")
    with pytest.raises(UserError, match=r"a.src:2: a.tgt has no line"):
        pairs(write("a.src", "First text.\nSecond text.\n"))


def test_missing_files_are_refused_before_any_is_read(write):
    for missing in ("absent.csv", write("folder/notes.md", "").split("/")[0]):
        with pytest.raises(UserError, match=f"^{missing}: "):
            files_of([write("a.jsonl", JSON_LINES), missing])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("out.txt", "one, two\n\nthree\n\n"),
        ("out.json", '["one, two", "", "three"]'),
        ("out.jsonl", '{"summary": "one, two"}\n{"summary": null}\n{"summary": ["three"]}\n'),
        ("out.csv", 'highlights,summary\na,"one, two"\nb,\nc,three\n'),
        ("out.csv", 'summary\n"one, two"\n""\nthree\n'),
        ("out.tsv", "text\tsummary\tgenerated_summary\nA\ta\tone, two\nB\tb\t\nC\tc\tthree\n"),
    ],
)
def test_predictions_keep_their_places(write, name, content):
    records = read_predictions(write(name, content), ReadOptions(summary_column="headline"))
    assert [record.summary for record in records] == ["one, two", "", "three"]


def test_real_files(data):
    counts = {"PART_III.txt": 60, "array.json": 10, "kaggle.csv": 10, "multiline.csv": 15}
    for path in (data / "formats").iterdir():
        records = list(read_records([path]))
        assert len(records) == counts.get(path.name, len(records)) > 0
        assert all(len(record.text) > len(record.summary) > 0 for record in records), path
