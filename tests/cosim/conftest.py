import pytest

from fmus import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
