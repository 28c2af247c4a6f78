import pytest

from tfsumm.summarizer import MAX_TEXT_BYTES
from tfsumm.text.screening import screen


def test_each_row_gets_its_own_status():
    rows = [b"Hi", "中".encode(), b"7", b"", "… 😀\n".encode(), b"a" * MAX_TEXT_BYTES]
    rows.append(b"\xff" * (MAX_TEXT_BYTES + 1))
    texts, status = screen(rows)
    assert status.numpy().tolist() == [b"ok"] * 3 + [b"empty"] * 2 + [b"ok", b"too_long"]
    assert texts.numpy().tolist() == [*rows[:3], b"", b"", rows[5], b""]


@pytest.mark.parametrize(
    "broken", [b"\xff", b"\xe4\xb8", b"\xc0\x80", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"]
)
def test_refuses_invalid_utf8(broken):
    texts, status = screen([b"word " + broken])
    assert (texts.numpy()[0], status.numpy()[0]) == (b"", b"invalid_utf8")
