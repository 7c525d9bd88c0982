import pytest


@pytest.fixture(autouse=True)
def own_config(tmp_path, monkeypatch):
    """No test reads or makes the user's secret."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
