import pytest

from tests.grader.results import sample


@pytest.fixture(scope="module")
def outline(tmp_path_factory):
    return sample.build(tmp_path_factory.mktemp("sheet"))
