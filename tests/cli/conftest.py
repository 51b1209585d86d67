import pytest

from tests.support.commands import memvouch


@pytest.fixture
def run():
    return memvouch
