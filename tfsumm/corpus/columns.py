"""Which of a table's columns hold the text, the summary and the id."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain, islice

from tfsumm.corpus.options import ReadOptions
from tfsumm.corpus.records import Row
from tfsumm.errors import UserError

# A name in an earlier group wins over later ones. Two names of one group are ambiguous.
TEXT = (
    "text article content context doc src document body story short_text 正文 内容 文本 原文",
    "source abstract",
)
SUMMARY = (
    "summary summaries summarization highlights abstract 摘要",
    "title headline tgt target 标题",
    "tldr tl;dr",
)
PREDICTION = ("generated_summary predicted_summary prediction predictions hypothesis", "summary")
REFERENCES = "references"
USUAL_NAMES = {*" ".join(TEXT + SUMMARY + PREDICTION).split(), REFERENCES}
SAMPLE_ROWS = 100


class Need(Enum):
    TEXTS = auto()
    PAIRS = auto()
    PREDICTIONS = auto()


@dataclass(frozen=True)
class Columns:
    text: str | None = None
    summary: str | None = None
    references: str | None = None
    id: str | None = None
    labels: str | None = None

    def __str__(self) -> str:
        taken = (f'{role} from "{name}"' for role, name in vars(self).items() if name is not None)
        return ", ".join(taken)


@dataclass(frozen=True)
class Table:
    columns: Columns
    rows: Iterator[Row]
    note: str = ""
    """What to tell the user about how the file was understood."""
    is_document: bool = False


def fold(name: str) -> str:
    """`name` without its letter case, padding or the number that marks a second copy."""
    return re.sub(r"[._]\d+$", "", name.strip().lower().replace(" ", "_"))


def keyed_table(rows: Iterator[Row], name: str, options: ReadOptions, need: Need) -> Table:
    """For rows that name their own columns, which may differ from one row to the next."""
    sample = list(islice(rows, SAMPLE_ROWS))
    if not sample:
        return Table(Columns(), rows)
    names: list[str] = []
    for _, fields in sample:
        known = {key.lower() for key in names}
        names += [key for key in fields if key.lower() not in known]
    columns = choose_columns(names, name, options, need)
    note = f"{columns}{passed_over(names, columns, options, need)}"
    return Table(columns, chain(sample, rows), note)


def passed_over(names: Sequence[str], columns: Columns, options: ReadOptions, need: Need) -> str:
    """A note on another column that could be the summary, as in Title, Abstract, TLDR."""
    usual, taken = " ".join(SUMMARY).split(), (columns.text, columns.summary)
    others = [name for name in names if fold(name) in usual and name not in taken]
    if others and need is Need.PAIRS and options.summary_column is None:
        return f'; for "{others[0]}" as the summary, give --summary-column'
    return ""


def choose_columns(
    names: Sequence[str], file: str, options: ReadOptions, need: Need, by_length: Sequence[str] = ()
) -> Columns:
    """`by_length` is for a table without a header: its columns of words, the longest first."""

    def unclear(cause: str, role: str) -> UserError:
        listed = ", ".join(f'"{name:.40}"' for name in names[:30])
        fix = f"choose with --{role}-column NAME"
        if need is Need.PREDICTIONS:
            fix = 'name the right one "prediction"'
        return UserError(f"{file}: {cause}; its columns are {listed}; {fix}")

    def given(role: str, flag: str | None) -> str | None:
        if flag is None or flag in names:
            return flag
        for name in names:
            if name.strip().lower() == flag.strip().lower():
                return name
        if flag.isdecimal() and 1 <= int(flag) <= len(names):
            return names[int(flag) - 1]
        raise unclear(f'there is no column "{flag}"', role)

    def usual(groups: Sequence[str], role: str | None, *taken: str | None) -> str | None:
        """Without a `role` the column is optional, and one that is in doubt is left out."""
        for group in groups:
            found = [name for name in names if fold(name) in group.split() and name not in taken]
            if len(found) > 1 and role:
                raise unclear(f'both "{found[0]}" and "{found[1]}" could be the {role}', role)
            if found:
                return found[0] if len(found) == 1 else None
        return None

    def obvious(*taken: str | None) -> str | None:
        candidates = names if len(names) == 1 else by_length if len(by_length) <= 2 else ()
        return next((name for name in candidates if name not in taken), None)

    if need is Need.PREDICTIONS:
        # The flags describe the corpus, so here they are only a last resort.
        summary = usual(PREDICTION + SUMMARY, "summary")
        if summary is None and (len(names) == 1 or len(by_length) == 1):
            summary = obvious()
        if summary is None and (summary := given("summary", options.summary_column)) is None:
            raise unclear("cannot tell which column is the summary", "summary")
        return Columns(summary=summary, id=usual(["id"], None))

    text, summary = given("text", options.text_column), given("summary", options.summary_column)
    if text is None:
        text = usual(TEXT, "text", summary) or obvious(summary)
    if text is None:
        raise unclear("cannot tell which column is the text", "text")
    if text == summary:
        raise unclear(f'"{text}" cannot be both the text and the summary', "summary")
    references = None
    if summary is None:
        references = usual([REFERENCES], None, text)
        required = need is Need.PAIRS and not references
        summary = usual(SUMMARY, "summary" if required else None, text) or obvious(text)
        if summary is None and required:
            raise unclear("cannot tell which column is the summary", "summary")
    elif fold(summary) == REFERENCES:
        summary, references = None, summary
    identifier = given("id", options.id_column)
    return Columns(
        text,
        summary,
        references,
        usual(["id"], None) if identifier is None else identifier,
        usual(["labels"], None) if fold(text) == "doc" else None,  # elsewhere they are classes
    )
