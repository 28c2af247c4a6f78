import pytest

from tfsumm.corpus.options import ReadOptions
from tfsumm.corpus.reading import read_records


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes a file in an empty working folder and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def pairs():
    def pairs(*paths, need_summary=True, **options):
        records = read_records(paths, ReadOptions(**options), need_summary)
        return [(record.text, record.summary) for record in records]

    return pairs
