import pytest

import logreg_core as lr


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGREG_LAB_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="session")
def exams():
    return lr.load_sample("exams")


@pytest.fixture(scope="session")
def raw_exams():
    return lr.load_sample("exams", scale="none")
