"""Every setting, with its default. `loading` reads them from flags, variables and a TOML file."""

import re
from enum import StrEnum
from operator import attrgetter
from typing import Annotated, Any

from msgspec import Meta, Struct

from memvouch.settings import patterns

ENGLISH_MODEL = "Xenova/all-MiniLM-L6-v2"
HOSTED_ROUTES = (
    "POST /v1/chat/completions",
    "POST /v1/responses",
    "POST /v1/responses/compact",
    "POST /v1/responses/input_tokens",
    "GET /v1/responses/{id}",
    "POST /v1/responses/{id}/cancel",
    "POST /v1/messages",
    "POST /v1/messages/count_tokens",
    "GET /v1/models",
)
Tokens = Annotated[int, Meta(ge=0, le=10_000_000)]
Days = Annotated[float, Meta(ge=0, le=100_000)]
Patterns = Annotated[tuple[str, ...], Meta(max_length=100)]
Tenant = Annotated[str, Meta(pattern=r"\A[a-z0-9][a-z0-9._-]{0,63}\Z")]
PartitionNames = Annotated[tuple[Annotated[str, Meta(min_length=1, max_length=200)], ...], Meta(max_length=8)]
Price = Annotated[float, Meta(ge=0, le=1_000_000)]
# As `cli/projects.py` names a project's partition.
_OF_A_PROJECT = re.compile(r"[\w.-]{1,60}-[0-9a-f]{8}")


_GENERAL = {
    "recall_tokens": "recall.budget_tokens",
    "profile_tokens": "profile.budget_tokens",
    "keep_tokens": "fold.keep_tokens",
    **{f"capture_{role}": f"capture.{role}" for role in ("user", "assistant", "tool")},
    **{f"keep_{role}_days": f"retention.{role}_days" for role in ("user", "assistant", "tool")},
}


class Recall(StrEnum):
    QUERY = "query"
    PROFILE = "profile"
    FULL = "full"
    OFF = "off"


class Capture(StrEnum):
    ON = "on"
    OFF = "off"


class Compress(StrEnum):
    ON = "on"
    STRICT = "strict"
    SHADOW = "shadow"
    OFF = "off"


class LanePolicy(StrEnum):
    EXPLICIT_FIRST = "explicit_first"
    BLENDED = "blended"
    OBSERVED_ONLY = "observed_only"


class Api(StrEnum):
    """Whose SDK would take a base URL. OpenAI's includes the `/v1`; Anthropic's does not."""

    OPENAI = "openai"
    ANTHROPIC = "anthropic"


class Pooling(StrEnum):
    MEAN = "mean"
    CLS = "cls"


class Depth(StrEnum):
    FAST = "fast"
    DEEP = "deep"


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Modes(Section, frozen=True):
    """Defaults for the request headers of the same names. None leaves the choice to the next level."""

    recall: Recall | None = None
    capture: Capture | None = None
    compress: Compress | None = None
    lane_policy: LanePolicy | None = None
    depth: Depth | None = None


class PartitionSettings(Modes, frozen=True):
    """What `[capture]` and `[retention]` say, and the budgets, for one partition."""

    recall_tokens: Tokens | None = None
    profile_tokens: Tokens | None = None
    keep_tokens: Tokens | None = None
    capture_user: Capture | None = None
    capture_assistant: Capture | None = None
    capture_tool: Capture | None = None
    exclude: Patterns = ()
    keep_user_days: Days | None = None
    keep_assistant_days: Days | None = None
    keep_tool_days: Days | None = None
    # Unlike the rest, this does not hold for its end users. None leaves it to `personal_partition`.
    also_read: PartitionNames | None = None

    def __post_init__(self) -> None:
        for pattern in self.exclude:
            patterns.compiled(pattern)


class CaptureSettings(Section, frozen=True):
    user: Capture = Capture.ON
    assistant: Capture = Capture.ON
    tool: Capture = Capture.ON
    exclude: Patterns = ()

    def __post_init__(self) -> None:
        for pattern in self.exclude:
            patterns.compiled(pattern)


class RetentionSettings(Section, frozen=True):
    """0 sets no limit."""

    user_days: Days = 0
    assistant_days: Days = 0
    tool_days: Days = 30
    max_megabytes: Annotated[float, Meta(ge=0, le=1e9)] = 2000


class UpstreamSettings(Section, frozen=True):
    base_url: str
    api: Api | None = None
    private: bool = False


class RecallSettings(Section, frozen=True):
    budget_tokens: Tokens = 1400
    min_relevance: Annotated[float, Meta(ge=0, le=1)] = 0.45
    share_tool_output: bool = False
    read_token_seconds: Annotated[int, Meta(ge=1, le=86_400)] = 900


class ProfileSettings(Section, frozen=True):
    budget_tokens: Tokens = 600
    every_turns: Annotated[int, Meta(ge=1, le=100_000)] = 20
    recent_days: Annotated[float, Meta(ge=0, le=100_000)] = 14


class EmbeddingSettings(Section, frozen=True):
    """`model` is a name on the Hugging Face Hub or a folder; with `base_url`, a name that the endpoint knows."""

    model: str = ENGLISH_MODEL
    file: str = "onnx/model_quantized.onnx"
    pooling: Pooling = Pooling.MEAN
    query_prefix: str = ""
    passage_prefix: str = ""
    english_only: bool | None = None
    base_url: str = ""
    api_key_env: str = ""

    @property
    def reads_english_only(self) -> bool:
        is_default = ENGLISH_MODEL.partition("/")[2] in self.model
        return is_default if self.english_only is None else self.english_only


class ReviewSettings(Section, frozen=True):
    """`rounds` and `seconds` bound one deep recall."""

    base_url: str = ""
    model: str = ""
    api_key_env: str = ""
    rounds: Annotated[int, Meta(ge=1, le=8)] = 2
    seconds: Annotated[float, Meta(gt=0, le=600)] = 10
    background: bool = False


class FoldSettings(Section, frozen=True):
    keep_tokens: Tokens = 24_000
    max_loss: Annotated[float, Meta(ge=0, le=1)] = 0.1


class ModelSettings(Section, frozen=True):
    """Prices are US dollars for a million tokens. None leaves a value to the price list."""

    input: Price | None = None
    cache_read: Price | None = None
    cache_write: Price | None = None
    cache_write_1h: Price | None = None
    output: Price | None = None
    lifetime: Annotated[float, Meta(ge=0, le=10_000_000)] | None = None
    smallest_cached: Tokens | None = None
    window: Annotated[int, Meta(ge=1000, le=100_000_000)] | None = None


class TlsSettings(Section, frozen=True):
    certificate: str = ""
    key: str = ""
    trusted_proxies: tuple[str, ...] = ()


class OAuthSettings(Section, frozen=True):
    """`partition` may name a token's claims in braces. `scopes` are the most that a token is granted."""

    issuer: str = ""
    audience: str = ""
    tenant: Tenant = "local"
    partition: str = "{sub}"
    scopes: tuple[str, ...] = ("memory:read", "memory:write", "memory:delete")


class OverloadSettings(Section, frozen=True):
    """What one worker may have under way."""

    requests: Annotated[int, Meta(ge=1, le=1_000_000)] = 4096
    megabytes: Annotated[int, Meta(ge=1, le=1_000_000)] = 1000


class Settings(Section, frozen=True):
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=0, le=65535)] = 8484
    data: str = ""
    database: str = ""
    memory: str = ""
    offline: bool = False
    workers: Annotated[int, Meta(ge=1, le=64)] = 1
    openai: str = ""
    anthropic: str = ""
    allowed_hosts: tuple[str, ...] = ()
    ca_bundle: str = ""
    tokenizer_dir: str = ""
    tenant: Tenant = "local"
    require_keys: bool = False
    require_receipts: bool = False
    public_url: Annotated[str, Meta(pattern=r"\A(https?://[^\s\"?#\\]+)?\Z")] = ""
    master_key_file: str = ""
    hosted_routes: tuple[str, ...] = HOSTED_ROUTES
    drain_seconds: Annotated[float, Meta(ge=0, le=86_400)] = 60
    tls: TlsSettings = TlsSettings()
    oauth: OAuthSettings = OAuthSettings()
    overload: OverloadSettings = OverloadSettings()
    personal_partition: Annotated[str, Meta(max_length=200)] = ""
    upstreams: dict[str, UpstreamSettings] = {}
    defaults: Modes = Modes()
    partitions: dict[str, PartitionSettings] = {}
    capture: CaptureSettings = CaptureSettings()
    retention: RetentionSettings = RetentionSettings()
    recall: RecallSettings = RecallSettings()
    profile: ProfileSettings = ProfileSettings()
    embeddings: EmbeddingSettings = EmbeddingSettings()
    review: ReviewSettings = ReviewSettings()
    fold: FoldSettings = FoldSettings()
    models: dict[str, ModelSettings] = {}
    cache_megabytes: Annotated[int, Meta(ge=1, le=1_000_000)] = 32

    def of_partition(self, partition: str, in_path: str = "") -> list[PartitionSettings]:
        """Nearest first. The settings of `team` hold for its end users, `team/ana` and the rest."""
        if not self.partitions:
            return []
        above = [partition[:at] for at in range(len(partition) - 1, -1, -1) if partition[at] == "/"]
        names = (partition, *above) if in_path in above else (partition, in_path, *above)
        return [self.partitions[name] for name in names if name in self.partitions]

    def value_for(self, partition: str, name: str, in_path: str = "") -> Any:
        """A budget, a capture switch or a retention period: the partition's own, or else the general one."""
        for level in self.of_partition(partition, in_path):
            if (value := getattr(level, name)) is not None:
                return value
        return attrgetter(_GENERAL[name])(self)

    def also_read(self, partition: str, *, keyed: bool = False) -> list[str]:
        """The partitions that this one borrows from. Where there are keys, there is no one person."""
        names = self.partitions[partition].also_read if partition in self.partitions else None
        if names is None:
            names = (self.personal_partition,) if not keyed and _OF_A_PROJECT.fullmatch(partition) else ()
        return [name for name in dict.fromkeys(names) if name not in ("", partition)]


class SettingsError(Exception):
    """A setting that cannot be used. The message names it."""
