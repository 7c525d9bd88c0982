import pytest


@pytest.fixture
def saved(tmp_path):
    """Saves text or bytes as they are, and returns the path."""

    def save(content):
        path = tmp_path / "sheet.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
