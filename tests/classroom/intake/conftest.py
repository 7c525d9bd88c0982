import pytest

from tests.classroom.intake.support import Course


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
