"""The files in deploy/ and config/ fit the program."""

import json
import re
from pathlib import Path

from memvouch.settings import HOSTED_ROUTES, loading
from tests.support.conversations import Conversation
from tests.support.prompts import CHAT

ROOT = Path(__file__).parents[1]
DEPLOY = ROOT / "deploy"


def test_the_gateways_sample_loads_with_its_examples_too(tmp_path):
    text = (ROOT / "config" / "gateway.toml").read_text("utf-8")
    (tmp_path / "all.toml").write_text(re.sub(r"^#(?=\S)", "", text, flags=re.MULTILINE), "utf-8")
    settings = loading.load({"config": str(tmp_path / "all.toml")}, {})

    assert settings.require_keys
    assert settings.hosted_routes == HOSTED_ROUTES
    for name, pattern in (
        ("compose.yaml", r"stop_grace_period: (\d+)s"),
        ("memvouch.service", r"TimeoutStopSec=(\d+)"),
    ):
        assert int(re.search(pattern, (DEPLOY / name).read_text("utf-8"))[1]) > settings.drain_seconds


async def test_the_dashboard_and_the_alerts_ask_for_metrics_that_exist(proxy):
    await proxy.say(Conversation(CHAT), "Hello.")
    await proxy.api("/nowhere")
    served = set(re.findall(r"^(memvouch_\w+)", (await proxy.request("GET", "/metrics")).raw.decode(), re.MULTILINE))
    panels = json.loads((DEPLOY / "dashboard.json").read_text("utf-8"))["panels"]
    queries = [
        (DEPLOY / "alerts.yaml").read_text("utf-8"),
        *(each["expr"] for own in panels for each in own["targets"]),
    ]
    asked = set(re.findall(r"memvouch_\w+", " ".join(queries)))

    assert len(asked) > 5
    assert asked <= served
