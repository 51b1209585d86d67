import pytest

from tests.cli.conftest import run  # noqa: F401
from tests.gateway.test_remote import start_pair  # noqa: F401


@pytest.fixture
def get(proxy):
    """A route's JSON, which must come with a 200. With a body it is a POST."""

    async def answered(route, body=None, **modes):
        answer = await proxy.api(route, body, **modes)
        assert answer.status == 200, answer.raw
        return answer.json

    return answered
