"""A3S Code, whose callbacks are synchronous."""

import atexit
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import metadata
from typing import Any

from ._client import TIMEOUT_SECONDS, Client, Json, Path, events_of

GATES = ("pre_tool_use", "pre_prompt", "pre_planning", "pre_run_control")
OTHERS = ("post_tool_use", "post_response", "session_end", "on_error")

# The first major version that is known to obey a retry and a rewrite, and to have run control.
OBEDIENT = 9


_unfinished: set[threading.Event] = set()


@contextmanager
def _running() -> Iterator[None]:
    done = threading.Event()
    _unfinished.add(done)
    try:
        yield
    finally:
        _unfinished.remove(done)
        done.set()


@atexit.register
def _wait_for_callbacks() -> None:
    """A3S does not wait for those after a step, and crashes if Python ends under one."""
    for done in _unfinished.copy():
        done.wait()


def register_a3s(
    session: Any,
    *,
    binary: Path = "wasmhook",
    config: Path | None = None,
    project: Path | None = None,
    events: Iterable[str] = (),
) -> None:
    """Registers wasmhook on a session. Before A3S 9, a retry or a rewrite blocks the call, and a
    refused prompt aborts the run.

    `config` stands in for the user's and the project's files. `project` is the session's
    workspace unless it is given. `events` are registered besides the usual ones.
    """
    client = Client("a3s", binary, config)
    root = project or getattr(session, "workspace", None)
    obedient = _major_version() >= OBEDIENT

    def judge(event: str, payload: Json) -> Json:
        try:
            answer = client.ask_sync(event, payload, root)
        except Exception as error:  # noqa: BLE001 - older versions carry on if a handler raises
            if event in GATES:
                return {"action": "block", "reason": client.explain(error)}
            print(client.explain(error), file=sys.stderr)
            return {"action": "continue"}
        if "delayMs" in answer:
            answer["delay_ms"] = answer.pop("delayMs")
        return answer if obedient else _for_old_versions(answer)

    def handle(event: str, payload: Json) -> Json:
        with _running():
            answer = judge(event, payload)
            if not obedient and event != "pre_tool_use" and answer["action"] == "block":
                _abort(session, answer["reason"])
            return answer

    for event in events_of((*GATES, *OTHERS), events):
        try:
            limits = {"timeout_ms": (TIMEOUT_SECONDS + 5) * 1000}
            session.register_hook(f"wasmhook-{event}", event, None, limits, partial(handle, event))
        except ValueError:
            if event != "pre_run_control" or obedient:
                raise


def _abort(session: Any, reason: str) -> None:
    """Older versions ignore a refused prompt, and any ordinary exception.

    A cancellation from another thread races with the request to the model. From this thread it
    panics, and that is the one error which A3S passes on to the caller, before it sends anything.
    """
    try:
        session.cancel()
    except BaseException as panic:  # noqa: BLE001 - PyO3 does not export its class
        raise type(panic)(reason) from None


def _major_version() -> int:
    try:
        return int(metadata.version("a3s-code").split(".")[0])
    except metadata.PackageNotFoundError:
        return 0


def _for_old_versions(answer: Json) -> Json:
    """Older versions would go ahead with the original call."""
    if answer.get("action") == "retry":
        return {"action": "block", "reason": answer["reason"]}
    if answer.get("modified", {}).keys() & {"updatedInput", "prompt", "modified_task"}:
        return {
            "action": "block",
            "reason": "A hook rewrote this, and this version of A3S would ignore that.",
        }
    return answer
