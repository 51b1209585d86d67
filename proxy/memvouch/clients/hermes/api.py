"""Calls to the memory API, and a queue for those that nobody waits for."""

import json
import logging
import threading
from collections import deque
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from .config import Config

# A write waits up to ten seconds for a locked store.
WRITE_SECONDS = 15.0
UNMIRROR = "unmirror"
_MOST_WAITING = 1000
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 30.0
log = logging.getLogger(__name__)


class ApiError(Exception):
    """`status` is 0 if no answer came. The message may quote the request, so only `code` is logged."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def may_pass(self) -> bool:
        return self.status in (0, 408, 429, 502, 503, 504)


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any) -> None:
        """urllib would send the key on to any host."""


class Api:
    def __init__(self, config: Config, partition: str, user: str) -> None:
        self._config, self._partition, self._user = config, partition, user
        is_local = urlsplit(config.url).hostname in ("localhost", "127.0.0.1", "::1")
        self._opener = build_opener(_NoRedirects, ProxyHandler({} if is_local else None))
        self._trouble = ""
        # Whose memory this is. Without a partition, the key decides.
        self.target = config.url, partition, user, "" if partition else config.api_key

    def call(self, route: str, body: Any = None, timeout: float | None = None) -> Any:
        """A POST if there is a body. An outage is logged when it begins, and not at each call."""
        try:
            if self._user and not self._partition:
                self._partition = self._send("/whoami", None, "", timeout)["partition"]
            answer = self._send(route, body, "/".join(filter(None, (self._partition, self._user))), timeout)
        except ApiError as error:
            if error.code != self._trouble:
                log.warning("memvouch at %s did not take %s: %s", self._config.url, route, error.code)
            self._trouble = error.code
            raise
        self._trouble = ""
        return answer

    def _send(self, route: str, body: Any, partition: str, timeout: float | None) -> Any:
        config = self._config
        headers = {"Content-Type": "application/json", "X-Memvouch-Integration": "hermes"}
        headers |= {"X-Memvouch-Partition": quote(partition, errors="replace")} if partition else {}
        headers |= {"Authorization": f"Bearer {config.api_key}"} if config.api_key else {}
        data = None if body is None else json.dumps(body).encode()
        try:
            request = Request(f"{config.url.rstrip('/')}/memvouch/v1{route}", data, headers)
            with self._opener.open(request, timeout=timeout or config.timeout) as response:
                answer = json.load(response)
        except HTTPError as error:
            with error:
                raise _refusal(error) from None
        except (OSError, HTTPException) as error:
            raise ApiError(0, "unreachable", f"memvouch does not answer at {config.url}: {error}") from None
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise ApiError(200, "not_memvouch", f"what answers at {config.url} is not memvouch")
        return answer


def _refusal(error: HTTPError) -> ApiError:
    try:
        told = json.load(error)["error"]
        return ApiError(error.code, told["code"], told["message"])
    except (OSError, HTTPException, ValueError, LookupError, TypeError):
        return ApiError(error.code, f"http_{error.code}", f"the server answered {error.code}")


@dataclass(frozen=True)
class Write:
    """`route` is the API's, or UNMIRROR."""

    api: Api
    route: str
    body: dict[str, Any]

    def send(self) -> None:
        if self.route == UNMIRROR:
            _unmirror(self.api, self.body["target"], self.body["old"])
        else:
            self.api.call(self.route, self.body, WRITE_SECONDS)


def _unmirror(api: Api, target: str, old: str) -> None:
    """Hermes names an entry by a piece of its text. Only our own copy goes, and softly, as no user asked for it."""
    matches = api.call("/forget", {"text": old, "preview": True}, WRITE_SECONDS)["matches"]
    mirrored = (each for each in matches if each["metadata"] == {"hermes": target} and each["status"] != "forgotten")
    if ids := [each["id"] for each in mirrored if old in each["text"]]:
        api.call("/forget", {"ids": ids, "soft": True}, WRITE_SECONDS)


class Outbox:
    """Does writes in order, in a thread that lives only while there are some. Each must be safe to repeat."""

    def __init__(self) -> None:
        self._jobs, self._changed = deque[Write](), threading.Condition()
        self._working, self._closed, self._hurried, self._failures = False, False, False, 0

    def put(self, job: Write) -> None:
        with self._changed:
            if len(self._jobs) >= _MOST_WAITING:
                log.warning("a write to memvouch was dropped: %d are waiting", len(self._jobs))
                return
            self._jobs.append(job)
            self._closed = False
            if not self._working:
                self._working = True
                threading.Thread(target=self._work, name="memvouch-outbox", daemon=True).start()

    def flush(self, seconds: float) -> bool:
        """Whether all is sent. It gives up at the first failure, so that a server that is down delays nobody."""
        with self._changed:
            failures, self._hurried = self._failures, True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._jobs or self._failures > failures, seconds)
            return not self._jobs

    def close(self, seconds: float) -> list[Write]:
        """Gives up those that could not be sent in that time. The first may yet arrive."""
        self.flush(seconds)
        with self._changed:
            unsent, self._closed = list(self._jobs), True
            self._jobs.clear()
            self._changed.notify_all()
        return unsent

    def _work(self) -> None:
        pause = _FIRST_PAUSE
        while True:
            with self._changed:
                if self._closed or not self._jobs:
                    self._working = False
                    return
                job, self._hurried = self._jobs[0], False
            is_over = _attempt(job)
            with self._changed:
                if not is_over:
                    self._failures += 1
                elif self._jobs and self._jobs[0] is job:
                    self._jobs.popleft()
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._closed or self._hurried, 0 if is_over else pause)
            pause = _FIRST_PAUSE if is_over else min(2 * pause, _LONGEST_PAUSE)


def _attempt(job: Write) -> bool:
    """Whether there is no use in trying again."""
    try:
        job.send()
    except ApiError as error:
        return not error.may_pass
    except Exception as error:  # noqa: BLE001 - the writes behind it must not wait for ever
        log.warning("a write to memvouch failed: %s", type(error).__name__)
    return True
