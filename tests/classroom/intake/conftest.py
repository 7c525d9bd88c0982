import pytest

from tests.classroom.intake.test_intake import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
