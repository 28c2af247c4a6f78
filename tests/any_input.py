"""What holds for every signature of every export, whatever it is sent."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tfsumm import Status
from tfsumm.corpus.sample import generate

STORIES = [item["text"] for language in ("en", "zh") for item in generate(language, 2, 9)]
AWKWARD = [
    *"\n\r\t\x00\x1b\x7f\x85\xa0\u200b\u200d\u2028\u202e\u3000\ufeff\ufffd\u0301\U0010ffff",
    *"。！？…“”「」《》()\"'İßǅﬃＡ１😀𠮷",
    *("\n\n", "\r\n", ". ", " Dr. ", "U.S.", "3.14", "1,000", "<unk>", "</s>", "x" * 300),
]
BROKEN = [b"\xff", b"\xc0\xaf", b"\xe4\xb8", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"]


@st.composite
def spoiled_stories(draw):
    """Noise alone is refused before the network, so this puts it into text that a model reads."""
    text = draw(st.sampled_from(STORIES))[: draw(st.integers(1, 600))]
    for noise in draw(st.lists(st.text(max_size=8) | st.sampled_from(AWKWARD), max_size=12)):
        place = draw(st.integers(0, len(text)))
        text = text[:place] + noise + text[place:]
    return text.encode()


pieces = st.lists(st.text() | st.sampled_from(STORIES + AWKWARD), max_size=6)
texts = st.one_of(
    spoiled_stories(),
    st.tuples(spoiled_stories(), st.sampled_from(BROKEN) | st.binary()).map(b"".join),
    pieces.map("".join).map(str.encode),
    st.binary(),
)
# None is the export's default. Large beams and lengths are allowed, but only slow.
options = st.none() | st.integers(-1, 8) | st.sampled_from([257, 2**31 - 1, -(2**31)])


def check_every_signature(model, examples=50):
    """`model` is a loaded export. Its signatures and their inputs are read from it."""
    signatures, defaults = model.backend.signatures, model.description["defaults"]
    # Several options drawn at once are seldom all in range, so half of the rows have the defaults.
    row = st.one_of(
        st.fixed_dictionaries({"text": texts, **dict.fromkeys(defaults, option)})
        for option in (st.none(), options)
    )
    answered = set()

    @settings(max_examples=examples)
    @example([{"text": story.encode(), **defaults} for story in STORIES[::2]])
    @given(st.lists(row, min_size=1, max_size=4))
    def check(rows):
        columns = {"text": np.array([row["text"] for row in rows], object)}
        for name, default in defaults.items():
            columns[name] = np.int32([default if row[name] is None else row[name] for row in rows])
        replies = {
            name: model.backend.predict(name, {key: columns[key] for key in signature.inputs})
            for name, signature in signatures.items()
        }
        for number, text in enumerate(columns["text"]):
            own = {name: row_of(reply, number, len(rows)) for name, reply in replies.items()}
            for name, outputs in own.items():
                if "status" in outputs and check_status(text, outputs):
                    answered.add(name)
            if "sentences" in own.get("explain", {}):
                check_extracts(text, own)

    check()
    assert answered == signatures.keys() - {"describe"}, "no text has reached the network"


def row_of(reply, number, count):
    """Each output's values in that row, as a flat list. Decoding is the check for valid UTF-8."""
    outputs = {}
    for name, values in reply.items():
        assert len(values) == count, name
        own = np.ravel(values[number : number + 1])
        if values.dtype == object:
            outputs[name] = [value.decode() for value in own]
        else:
            assert np.isfinite(own).all(), name
            outputs[name] = own.tolist()
    return outputs


def check_status(text, outputs):
    """Returns whether the text was answered."""
    status = Status(outputs["status"][0])
    assert (status == Status.INVALID_UTF8) == (text.decode(errors="ignore").encode() != text)
    is_answered = status in (Status.OK, Status.TRUNCATED)
    for name in outputs.keys() & {"summary", "summaries", "sentences", "summary_tokens"}:
        assert bool(outputs[name][0]) if is_answered else not any(outputs[name]), name
    for summary in (*outputs.get("summary", ()), *outputs.get("summaries", ())):
        assert b"<" in text or "<" not in summary, "a special token"
    return is_answered


def check_extracts(text, replies):
    """A summary is some of the sentences, in order; they are parts of the text, in order."""
    sentences = list(filter(None, replies["explain"]["sentences"]))
    rest = without_spaces(text.decode(errors="ignore"))
    for sentence in map(without_spaces, sentences):
        assert sentence in rest
        rest = rest.partition(sentence)[2]
    for outputs in replies.values():
        if summary := outputs.get("summary", [""])[0]:
            if outputs["status"] == [Status.TRUNCATED]:
                assert any(sentence.startswith(summary) for sentence in sentences)
            else:
                later = iter(sentences)
                assert all(line in later for line in summary.split("\n"))


def without_spaces(text):
    return "".join(text.split())
