import pytest

from tests.support.twins import twins as start_twins


@pytest.fixture(scope="module")
def running_twins():
    with start_twins() as pair:
        yield pair


@pytest.fixture
def twins(running_twins):
    running_twins.restart()
    return running_twins
