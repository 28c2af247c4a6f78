"""Which columns are taken, and what their cells become."""

import argparse
import json

import pytest

from tfsumm import UserError
from tfsumm.corpus.options import ReadOptions, add_arguments, from_arguments
from tfsumm.corpus.reading import read_records


@pytest.fixture
def record(write):
    return lambda **fields: next(read_records([write("one.jsonl", json.dumps(fields))]))


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Article,HIGHLIGHTS,url", ("a", "b")),
        ("title,other,Content", ("c", "a")),
        ("headline,summary,text", ("c", "b")),
        ("title,abstract,year", ("b", "a")),
        ("src,tgt,labels", ("a", "b")),
        (f"text,title,{'What did you think of it? ' * 4}", ("a", "b")),
    ],
)
def test_usual_names(write, pairs, header, expected):
    assert pairs(write("pairs.csv", f"{header}\na,b,c\n")) == [expected]


def test_the_columns_taken_are_said_once(write, pairs, capsys):
    pairs(write("pairs.csv", "ID,doc,title\n1,a,b\n2,c,d\n"))
    expected = 'pairs.csv: text from "doc", summary from "title", id from "ID"\n'
    assert capsys.readouterr().err == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,content,title\na,b,c\n", '"text", "content", "title"; choose with --text-column'),
        ("text,title,headline\na,b,c\n", "could be the summary.*--summary-column"),
        ("text,text,title\na,b,c\n", '"text" and "text.1" could be the text'),
        ("post,gist\nIt rained,Rain\n", '"post", "gist"; choose with --text-column'),
        ("It rained all day.,Rain,wet\n", '"1", "2", "3"; choose with --text-column'),
        ("1,It rained all day.\n2,It was dry.\n", "--summary-column"),
    ],
)
def test_doubt_lists_the_columns_and_names_the_flag(write, pairs, content, message):
    with pytest.raises(UserError, match=message):
        pairs(write("pairs.csv", content))


def test_flags_take_a_name_in_any_case_or_a_number(write, pairs):
    path = write("pairs.csv", "Key,Post,Gist\nk7,It rained,Rain\n")
    options = ReadOptions(text_column="post", summary_column="3", id_column="Key")
    (record,) = read_records([path], options)
    assert (record.id, record.text, record.summary) == ("k7", "It rained", "Rain")
    with pytest.raises(UserError, match='no column "gits"'):
        pairs(path, text_column="Post", summary_column="gits")


def test_a_headline_that_is_a_usual_name_is_not_a_header(write, pairs):
    rows = [("It rained all day. " * 4 + "The end.", "Rain"), ("It was short.", "Story")]
    assert pairs(write("pairs.tsv", "".join(f"{a}\t{b}\n" for a, b in rows))) == rows


def test_texts_alone_need_no_summary(write, pairs):
    for name, content in {
        "doubt.csv": "text,title,headline\nIt rained.,b,c\n",
        "one.csv": "comment\nIt rained.\n",
        "numbered.tsv": "17\tIt rained.\n",
        "nested.json": '{"text": "It rained.", "title": {"en": "Rain"}}',
    }.items():
        assert pairs(write(name, content), need_summary=False) == [("It rained.", "")]


@pytest.mark.parametrize(
    "text",
    ["Story, they say, is all.", "Text\nIt rained, hard.\nIt stopped.", "[1] A note.", "a\tb"],
)
def test_prose_is_one_document(write, pairs, text):
    assert pairs(write("notes.txt", text), need_summary=False) == [(text, "")]


def test_empty_sides_are_kept_and_ids_count_through_the_files(write):
    write("a.jsonl", '{"text": "a"}\n\n{"text": null, "summary": "b"}\n{"Text": 7, "summary": NaN}')
    records = read_records(["a.jsonl", write("b.csv", "text,summary\nc,\n")])
    assert [(one.id, one.where, one.text, one.references) for one in records] == [
        ("1", "a.jsonl:1", "a", ()),
        ("2", "a.jsonl:3", "", ("b",)),
        ("3", "a.jsonl:4", "7", ()),
        ("4", "b.csv:2", "c", ()),
    ]


def test_lists_are_sentences_and_references_are_several(record):
    listed = record(text=["One.", "", "Two\n\nparts."], summary=[["a", "b"], ["c"]])
    assert (listed.text, listed.references) == ("One.\n\nTwo parts.", ("a b\nc",))
    assert record(text="One.", references=["a", "", ["b", "c"]]).references == ("a", "b\nc")
    assert record(text="One.", references=[], summary="a").references == ("a",)


def test_labels_follow_their_sentences(record):
    labelled = record(doc="one\n \ntwo . three\n", labels="0\n0\n1", summaries="a\nb")
    assert (labelled.text, labelled.labels) == ("one\n\ntwo . three", (0, 1))
    assert record(doc=["one", "two"], labels=[1, 0], summaries="a").labels == (1, 0)
    assert record(text="one", labels="sport", summary="a").labels is None


@pytest.mark.parametrize(
    ("spaced", "clean"),
    [
        ("售 价 1 0 8 0 元 ， i P a d   A i r 。", "售价1080元，iPad Air。"),
        ("售 价 1080 元 ， iPad Air 上 市 。", "售价1080元，iPad Air上市。"),
        ("岚江大雨 茶馆关门", "岚江大雨 茶馆关门"),
        ("The sign read 茶 and “open”.", "The sign read 茶 and “open”."),
    ],
)
def test_spaced_out_chinese_is_closed_up(record, spaced, clean):
    found = record(text=spaced, summary=spaced)
    assert (found.text, found.summary, found.fields["text"]) == (clean, clean, spaced)


def test_options_come_from_the_flags():
    add_arguments(parser := argparse.ArgumentParser())
    assert from_arguments(parser.parse_args([])) == ReadOptions()
    given = parser.parse_args(["--text-column", "post", "--min-score", "3", "--lines"])
    assert from_arguments(given) == ReadOptions(text_column="post", min_score=3, lines=True)
    for wrong in (["--encoding", "klingon"], ["--encoding", "hex"], ["--min-score", "6"]):
        with pytest.raises(UserError, match=wrong[0]):
            from_arguments(parser.parse_args(wrong))


def test_an_abstract_and_its_tldr(write, pairs):
    assert pairs(write("papers.csv", "Abstract,TLDR\na,b\n")) == [("a", "b")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("papers.csv", "Title,Abstract,TLDR\nt,a,b\n"),
        ("papers.jsonl", '{"Title": "t", "Abstract": "a", "TLDR": "b"}\n'),
    ],
)
def test_a_second_column_that_could_be_the_summary_is_named(name, content, write, pairs, capsys):
    assert pairs(write(name, content)) == [("a", "t")]
    assert 'for "TLDR" as the summary, give --summary-column' in capsys.readouterr().err
