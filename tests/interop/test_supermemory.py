"""Supermemory's own SDKs, with nothing changed but the base URL."""

from pathlib import Path

import pytest

from tests.interop import programs
from tests.support import files


@pytest.mark.parametrize("version", ["3.50.0", "5.0.1"])
async def test_the_sdk_stores_finds_and_forgets(proxy, sandbox, version):
    python = programs.from_pypi("supermemory", f"supermemory=={version}") / "python"
    (sandbox.project / "kiln.pdf").write_bytes(files.pdf("Opening hours", "The kiln fires on Tuesdays."))
    script = Path(__file__).with_name("scripts") / f"supermemory_{version[0]}.py"

    await sandbox.run(python, script, SUPERMEMORY_BASE_URL=proxy.url, SUPERMEMORY_API_KEY="any")

    assert sandbox.refused == []
    assert await proxy.recalled("Where is the spare key?", partition="bo") == ["The spare key is under the anchor."]
    assert b"Tuesdays" not in proxy.on_disk()
