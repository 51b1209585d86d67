import ssl

import pytest
import trustme

from memvouch.settings import SettingsError
from tests.support.conversations import Conversation
from tests.support.keys import new_key
from tests.support.prompts import CHAT


async def test_it_serves_tls_itself(start_proxy, tmp_path):
    authority, trusting = trustme.CA(), ssl.create_default_context()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "both.pem")
    authority.configure_trust(trusting)
    proxy = await start_proxy(tls={"certificate": str(tmp_path / "both.pem")})
    proxy.url = proxy.url.replace("http:", "https:")

    assert (await proxy.request("GET", "/memvouch/v1/status", ssl=trusting)).status == 200


@pytest.mark.parametrize(
    ("tls", "complaint"),
    [
        ({"certificate": "absent.pem"}, "No such file"),
        ({"certificate": __file__}, "not a PEM certificate"),
        ({"trusted_proxies": ["the-balancer"]}, "trusted_proxies"),
    ],
    ids=["missing", "malformed", "no_network"],
)
async def test_a_setting_that_cannot_be_used_is_named(start_proxy, tls, complaint):
    with pytest.raises(SettingsError, match=complaint):
        await start_proxy(tls=tls)


@pytest.mark.parametrize(
    ("trusted", "said", "status"),
    [("127.0.0.0/8", "https", 200), ("127.0.0.0/8", "https, http", 403), ("10.0.0.0/8", "https", 403)],
)
async def test_behind_a_proxy_only_what_came_over_tls_is_served(start_proxy, trusted, said, status):
    proxy = await start_proxy(tls={"trusted_proxies": [trusted]})
    headers = {"X-Forwarded-Proto": said, "X-Forwarded-For": "192.0.2.7", "Host": "memory.example"}
    answer = await proxy.send(Conversation(CHAT).user("Hello."), headers=headers, key=await new_key(proxy))

    assert answer.status == status
    assert not any("X-Forwarded-For" in seen.headers for seen in proxy.provider.requests)
