from pathlib import Path

import pytest
from reader_samples import BESIDE


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The current folder, with the files that the samples' commands name."""
    monkeypatch.chdir(tmp_path)
    for name, content in BESIDE.items():
        Path(name).write_bytes(content)
    return tmp_path
