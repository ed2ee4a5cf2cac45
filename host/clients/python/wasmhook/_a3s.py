"""A3S Code, whose callbacks are synchronous."""

import sys
from collections.abc import Iterable
from functools import partial
from importlib import metadata
from typing import Any

from ._client import TIMEOUT_SECONDS, Client, Json, Path

GATES = ("pre_tool_use", "pre_prompt", "pre_planning", "pre_run_control")
OTHERS = ("post_tool_use", "post_response", "session_end", "on_error")

# The first major version that is known to obey a retry and a rewrite, and to have run control.
OBEDIENT = 9


def register_a3s(
    session: Any,
    *,
    binary: Path = "wasmhook",
    config: Path | None = None,
    project: Path | None = None,
    events: Iterable[str] = (),
) -> None:
    """Registers wasmhook on a session. Before A3S 9, a retry or a rewrite blocks the call.

    `config` stands in for the user's and the project's files. `project` is the session's
    workspace unless it is given. `events` are registered besides the usual ones.
    """
    client = Client("a3s", binary, config)
    root = project or getattr(session, "workspace", None)
    obedient = _major_version() >= OBEDIENT

    def handle(event: str, payload: Json) -> Json:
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

    for event in dict.fromkeys((*GATES, *OTHERS, *events)):
        try:
            limits = {"timeout_ms": (TIMEOUT_SECONDS + 5) * 1000}
            session.register_hook(f"wasmhook-{event}", event, None, limits, partial(handle, event))
        except ValueError:
            if event != "pre_run_control" or obedient:
                raise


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
        return {"action": "block", "reason": "A hook rewrote this, and this version of A3S would ignore that."}
    return answer
