"""The command line, in this process."""

import asyncio

from typer.testing import CliRunner

from memvouch.cli.main import app


async def memvouch(*words, stdin=None, **environment):
    """Runs a command that ends by itself. In a thread, since it starts an event loop of its own."""
    arguments = {"input": stdin, "env": environment, "catch_exceptions": False}
    return await asyncio.to_thread(CliRunner().invoke, app, [str(word) for word in words], **arguments)
