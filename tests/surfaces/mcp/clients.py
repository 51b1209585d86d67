"""The official MCP client, connected to a proxy or to `memvouch mcp`."""

import json
import os
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters

import memvouch

VERSIONS = ("2025-11-25", "2026-07-28")


def connect(server, version=VERSIONS[-1]):
    return Client(server, mode="legacy" if version == VERSIONS[0] else "auto", cache=None)


def over_stdio(data, *flags, cwd=None, **variables):
    environment = {**os.environ, "PYTHONPATH": str(Path(memvouch.__file__).parents[1]), **variables}
    arguments = ["-m", "memvouch", "mcp", "--offline", "--data", str(data), *flags]
    return StdioServerParameters(command=sys.executable, args=arguments, env=environment, cwd=cwd)


async def use(client, tool, **arguments):
    """The client holds the result to the tool's output schema."""
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content
    return result.content[0].text


async def recalled(client, query, **arguments):
    return [each["text"] for each in (await use(client, "recall", query=query, **arguments))["evidence"]]
