"""One log line for each request, and Prometheus metrics. Neither ever holds content, a key or a partition's name."""

import logging
import os
import sys
import time
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path

import msgspec
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

from memvouch.evidence.sources import iso_time
from memvouch.memory.journal import Journal
from memvouch.receipts.receipt import Receipt

log = logging.getLogger("memvouch.request")
_ADDED_SECONDS = (0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_REQUEST_SECONDS = (0.01, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600)


class Report:
    """What is known of a request so far. `route` is a fixed word, since paths hold names and ids."""

    def __init__(self) -> None:
        self.started = time.perf_counter()
        self.route, self.upstream, self.status, self.refusal = "unknown", "", 499, ""
        self.receipt: Receipt | None = None
        self.added, self.caller = 0.0, ""
        # Many others were under way when it came.
        self.busy = False

    def prepared(self) -> None:
        self.added = time.perf_counter() - self.started


class Telemetry:
    def __init__(self, journal: Journal) -> None:
        self._journal, registry = journal, CollectorRegistry()
        self._registry = registry

        def counter(name: str, meaning: str, *labels: str) -> Callable[..., Counter]:
            return cache(Counter(f"memvouch_{name}", meaning, labels, registry=registry).labels)

        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(f"memvouch_{name}", meaning, registry=registry, multiprocess_mode="livesum")

        def histogram(name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
            return Histogram(f"memvouch_{name}", meaning, registry=registry, buckets=buckets)

        self._http = counter("http_requests", "HTTP requests of any kind", "route", "status")
        self._requests = counter("requests", "Model requests", "protocol", "upstream", "state", "outcome")
        self._refusals = counter("refusals", "Requests that memvouch itself refused", "code")
        self._gate = counter("gate", "Why evidence was added or was not", "reason")
        self._tokens = counter("tokens", "Tokens by our own count", "kind")
        self._usage = counter("provider_tokens", "Tokens that providers reported", "kind")
        self._added = histogram("added_seconds", "Time until a request was forwarded", _ADDED_SECONDS)
        self._duration = histogram("request_seconds", "Time until a model's answer ended", _REQUEST_SECONDS)
        self._degraded = gauge("degraded", "Workers that cannot use the store")
        self._spooled = gauge("spooled_receipts", "Receipts that wait for the store")
        self._dropped = gauge("dropped_receipts", "Receipts lost because the spool was full")
        # One worker answers a scrape for all, so each must publish its state as it changes.
        journal.on_change = self._gauge

    def finished(self, method: str, report: Report) -> None:
        seconds = time.perf_counter() - report.started
        self._http(report.route, report.status).inc()
        fields = {"method": method, "route": report.route, "status": report.status, "ms": round(seconds * 1000, 1)}
        fields |= {
            name: value
            for name, value in (("upstream", report.upstream), ("refused", report.refusal), ("caller", report.caller))
            if value
        }
        if report.refusal:
            self._refusals(report.refusal).inc()
        if receipt := report.receipt:
            self._count(receipt, report.added, seconds)
            fields |= {name: getattr(receipt, name) for name in ("model", "state", "gate", "fold", "outcome")}
            fields |= {"tokens_original": receipt.tokens.original, "tokens_forwarded": receipt.tokens.forwarded}
            fields |= {"added_ms": round(report.added * 1000, 1), "receipt": receipt.id}
        log.info("request", extra={"fields": fields})

    def _count(self, receipt: Receipt, added: float, seconds: float) -> None:
        self._requests(receipt.protocol, receipt.upstream, receipt.state, receipt.outcome).inc()
        self._gate(receipt.gate).inc()
        for kind in ("original", "forwarded", "recalled"):
            if tokens := getattr(receipt.tokens, kind):
                self._tokens(kind).inc(tokens)
        for kind in receipt.usage.__struct_fields__:
            if tokens := getattr(receipt.usage, kind):
                self._usage(kind).inc(tokens)
        self._added.observe(added)
        self._duration.observe(seconds)

    def _gauge(self) -> None:
        self._degraded.set(self._journal.degraded)
        self._spooled.set(self._journal.waiting)
        self._dropped.set(self._journal.dropped)

    def exposition(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        shared = CollectorRegistry()
        multiprocess.MultiProcessCollector(shared)  # type: ignore[no-untyped-call]
        return generate_latest(shared)


class JsonLines(logging.Formatter):
    """An exception's message and a library's arguments can quote a request, so only their shape is written."""

    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.startswith("memvouch")
        line = {"time": iso_time(record.created), "level": record.levelname.lower()}
        line |= {"event": record.msg, **getattr(record, "fields", {})} if ours else {"event": record.name}
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])[-6:]
            line["error"] = record.exc_info[0].__name__
            line["at"] = " > ".join(f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames)
        return msgspec.json.encode(line).decode()


def log_to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonLines())
    # No line says where it came from, and finding out takes longer than writing it.
    logging._srcfile = None  # The Logging HOWTO names this switch.
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("memvouch").setLevel(logging.INFO)
