"""What a request asks of memory: its partition and its modes."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TypeVar, cast

from msgspec import Struct
from multidict import MultiMapping

from memvouch.evidence.sources import parse_time
from memvouch.gateway.callers import LOCAL, Caller, Right
from memvouch.gateway.errors import RefusalError
from memvouch.gateway.routes import decode_name
from memvouch.memory.withholding import Withholding
from memvouch.settings import Capture, Compress, Depth, LanePolicy, Modes, Recall, Settings

Choice = TypeVar("Choice", bound=StrEnum)
DEFAULT_PARTITION = "default"
LONGEST_PARTITION = 200
_SUB_AGENT = ("x-claude-code-agent-id", "x-openai-subagent", "x-parent-session-id")
# Codex's judge of approvals, and its summarisers.
_SIDE_JOBS = ("guardian", "compact", "memory_consolidation")
_HEADERS = {name: f"X-Memvouch-{name.replace('_', '-').title()}" for name in Modes.__struct_fields__}
_HARNESS = ("x-claude-code-session-id", "x-session-affinity")


class Options(Struct, frozen=True, kw_only=True):
    partition: str
    recall: Recall = Recall.QUERY
    capture: Capture = Capture.ON
    compress: Compress = Compress.ON
    lane_policy: LanePolicy = LanePolicy.EXPLICIT_FIRST
    depth: Depth = Depth.FAST
    withholding: Withholding = Withholding()
    observed_at: float | None = None
    # Another agent wrote the prompts.
    delegated: bool = False
    from_harness: bool = False
    # The harness says that this is a job beside the conversation.
    side_job: bool = False
    # A key for many end users has named none, so no other conversation may recall this one.
    nameless: bool = False
    # Other partitions that it may recall from.
    also_read: tuple[str, ...] = ()


def resolve(
    headers: MultiMapping[str],
    settings: Settings,
    in_path: str,
    end_user: str = "",
    caller: Caller = LOCAL,
    named: str | None = None,
) -> Options:
    """`named` is a partition that the request's body gives, and outranks the header."""
    named = _sent(headers.getall("X-Memvouch-Partition", [])) if named is None else named
    partition = _partition(named, in_path, end_user, caller)
    levels = [*settings.of_partition(partition, in_path), settings.defaults]
    nameless = caller.serves_many and not (named or in_path or end_user)
    # Whatever their partition is called, an application's users must not all read one person's memory.
    lenders = () if end_user or nameless else settings.also_read(partition, keyed=bool(caller.id))

    def mode(field: str, default: Choice) -> Choice:
        if (sent := headers.get(header := _HEADERS[field])) is None:
            for modes in levels:
                if chosen := getattr(modes, field):
                    return cast(Choice, chosen)
            return default
        try:
            return type(default)(sent.strip().lower())
        except ValueError:
            raise RefusalError(400, "invalid_header", f"{header} must be one of: {', '.join(type(default))}") from None

    recall, capture = mode("recall", Recall.QUERY), mode("capture", Capture.ON)
    return Options(
        partition=partition,
        recall=recall if caller.may(Right.READ) else Recall.OFF,
        capture=capture if caller.may(Right.WRITE) and not caller.over_quota else Capture.OFF,
        compress=mode("compress", Compress.ON),
        lane_policy=mode("lane_policy", LanePolicy.EXPLICIT_FIRST),
        depth=mode("depth", Depth.FAST),
        withholding=Withholding.of(settings, partition, in_path),
        observed_at=_observed_at(headers.get("X-Memvouch-Observed-At")),
        delegated=any(map(headers.__contains__, _SUB_AGENT)),
        from_harness=any(map(headers.__contains__, _HARNESS)),
        side_job=headers.get("x-openai-subagent") in _SIDE_JOBS,
        nameless=nameless,
        also_read=tuple(filter(caller.reaches, lenders)),
    )


def named_in(headers: MultiMapping[str], in_path: str) -> str:
    """The partition that a request names before its body is read."""
    return _sent(headers.getall("X-Memvouch-Partition", [])) or in_path


def _sent(sent: Sequence[str]) -> str | None:
    # A gateway in front may have added its own to one that its caller made up.
    if len(set(sent)) > 1:
        raise RefusalError(400, "invalid_partition", "X-Memvouch-Partition was sent twice, with different names")
    return decode_name(sent[0]) if sent else None


def _partition(named: str | None, in_path: str, end_user: str, caller: Caller) -> str:
    joined = "/".join(filter(None, (in_path or caller.partition, end_user))) or DEFAULT_PARTITION
    name = joined if named is None else named
    # An empty header is most likely an unset variable. Falling back would pool that user's memory with others'.
    if not 0 < len(name) <= LONGEST_PARTITION:
        raise RefusalError(
            400, "invalid_partition", f"a partition's name must have 1 to {LONGEST_PARTITION} characters"
        )
    if not caller.reaches(name):
        raise RefusalError(403, "foreign_partition", f"this key is held to the partition `{caller.partition}`")
    return name


def _observed_at(header: str | None) -> float | None:
    try:
        return None if header is None else parse_time(header)
    except ValueError:
        raise RefusalError(400, "invalid_header", "X-Memvouch-Observed-At must be an ISO 8601 date or time") from None
