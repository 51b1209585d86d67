"""The four tools, as the model reads about them."""

from .turns import Json

STORE, SEARCH, FORGET, PROFILE = "memvouch_store", "memvouch_search", "memvouch_forget", "memvouch_profile"
WRITING = (STORE, FORGET)


class ArgumentError(ValueError):
    pass


def schemas() -> list[Json]:
    return [
        _tool(
            STORE,
            "Save a lasting fact, decision or preference to the long-term memory that all of the user's agents share. "
            "Use it when the user asks you to remember something. Do not save secrets, or what was only just recalled.",
            {"content": "The fact, in one or two sentences. Copy the user's own sentence word for word if you can."},
            ["content"],
        ),
        _tool(
            SEARCH,
            "Search long-term memory, including what the user told other agents. Use it before you say that you do "
            "not know something about the user or their work. UNKNOWN means that nothing is held: do not guess.",
            {"query": "A question, or the words to look for."},
            ["query"],
        ),
        _tool(
            FORGET,
            "Erase from long-term memory for good, only when the user asks for that. Give `id` or `query`. A query "
            "erases only what holds that exact sentence; otherwise it lists candidates, to be erased by `id`.",
            {"id": "The id of one memory, such as src_5d0c1b7e9a42f386.", "query": "The sentence to forget."},
            [],
        ),
        _tool(PROFILE, "What is known about the user: lasting facts and preferences, and recent context.", {}, []),
    ]


def arguments(tool: str, given: object) -> dict[str, str]:
    """Hermes passes on whatever the model wrote. An argument that is null or blank was not given."""
    if not (schema := next((each["parameters"] for each in schemas() if each["name"] == tool), None)):
        raise ArgumentError(f"there is no tool {tool}")
    if not isinstance(given, dict):
        raise ArgumentError("the arguments must be an object")
    found = {}
    for name in schema["properties"]:
        if not isinstance(value := given.get(name), str | None):
            raise ArgumentError(f"`{name}` must be a string")
        if value and value.strip():
            found[name] = value.strip()
        elif name in schema["required"]:
            raise ArgumentError(f"`{name}` is required")
    return found


def _tool(name: str, description: str, texts: dict[str, str], required: list[str]) -> Json:
    properties = {key: {"type": "string", "description": meaning} for key, meaning in texts.items()}
    parameters = {"type": "object", "properties": properties, "required": required}
    return {"name": name, "description": description, "parameters": parameters}
