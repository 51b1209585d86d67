"""Speaks MCP through the SDK, over either transport. It imports no part of memory, so that stdio starts sooner."""

import re
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import unquote

import mcp_types as types
import msgspec
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from memvouch import __version__
from memvouch.gateway.errors import RefusalError, invalid
from memvouch.surfaces.mcp import catalogue, forms

if TYPE_CHECKING:
    from memvouch.surfaces.mcp.tools import Tools

Context = ServerRequestContext[Any]
Form = TypeVar("Form")
_PROFILE_OF = re.compile(catalogue.PROFILE_OF.format(partition="(.+)"))


def build(tools_for: Callable[[Context], Awaitable["Tools"]]) -> Server[Any]:
    """`tools_for` gives the tools as one request's caller has them."""

    async def call_tool(context: Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        if not (offer := catalogue.OFFERS.get(asked.name)):
            raise MCPError(types.INVALID_PARAMS, f"no such tool; there are: {', '.join(catalogue.OFFERS)}")
        try:
            arguments = _checked(asked.arguments, offer.takes)
            result = await (await tools_for(context)).call(asked.name, arguments)
        except RefusalError as refusal:
            # As a result, so that the model reads it and can put its call right.
            return types.CallToolResult(content=[_text(f"{refusal.code}: {refusal}")], is_error=True)
        return types.CallToolResult(content=[_text(_json(result))], structured_content=msgspec.to_builtins(result))

    async def read_resource(context: Context, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        if asked.uri == catalogue.PARTITIONS:
            name, given = "list_partitions", {}
        elif (found := _PROFILE_OF.fullmatch(asked.uri)) or asked.uri == catalogue.PROFILE:
            name, given = "profile", {"partition": unquote(found[1])} if found else {}
        else:
            raise MCPError(types.INVALID_PARAMS, "no such resource", {"uri": asked.uri})
        try:
            result = await (await tools_for(context)).call(name, _checked(given, catalogue.OFFERS[name].takes))
        except RefusalError as refusal:
            raise _error(refusal) from None
        contents = types.TextResourceContents(uri=asked.uri, mime_type=catalogue.JSON, text=_json(result))
        return types.ReadResourceResult(contents=[contents])

    async def get_prompt(context: Context, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
        if asked.name != catalogue.CONTEXT.name:
            raise MCPError(types.INVALID_PARAMS, f"no such prompt; there is: {catalogue.CONTEXT.name}")
        try:
            text = await (await tools_for(context)).context(_checked(asked.arguments, forms.Context))
        except RefusalError as refusal:
            raise _error(refusal) from None
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=_text(text))])

    return Server(
        "memvouch",
        version=__version__,
        instructions=catalogue.INSTRUCTIONS,
        get_tool_input_schema=lambda name: catalogue.TOOLS[name].input_schema if name in catalogue.TOOLS else None,
        on_list_tools=_always(types.ListToolsResult(tools=[*catalogue.TOOLS.values()])),
        on_call_tool=call_tool,
        on_list_resources=_always(types.ListResourcesResult(resources=catalogue.RESOURCES)),
        on_list_resource_templates=_always(types.ListResourceTemplatesResult(resource_templates=catalogue.TEMPLATES)),
        on_read_resource=read_resource,
        on_list_prompts=_always(types.ListPromptsResult(prompts=[catalogue.CONTEXT])),
        on_get_prompt=get_prompt,
    )


def _always(listing: Form) -> Callable[[Context, Any], Awaitable[Form]]:
    async def answer(*_: Any) -> Form:
        return listing

    return answer


def _checked(arguments: Mapping[str, Any] | None, form: type[Form]) -> Form:
    """Models fill an argument that they do not need with null or "", and write numbers as strings."""
    # An empty partition is most likely an unset variable, and must not mean the usual one.
    given = {name: each for name, each in (arguments or {}).items() if each is not None}
    given = {name: each for name, each in given.items() if each != "" or name == "partition"}
    try:
        return msgspec.json.decode(msgspec.json.encode(given), type=form, strict=False)
    except msgspec.ValidationError as error:
        raise invalid(str(error)) from None
    except (UnicodeError, RecursionError):
        raise invalid("an argument is not valid Unicode, or is nested too deeply") from None


def _error(refusal: RefusalError) -> MCPError:
    return MCPError(
        types.INVALID_PARAMS if refusal.status < 500 else types.INTERNAL_ERROR, f"{refusal.code}: {refusal}"
    )


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)


def _json(result: forms.Result) -> str:
    return msgspec.json.encode(result).decode()
