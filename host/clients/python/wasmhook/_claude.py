"""The Claude Agent SDK."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ._client import TIMEOUT_SECONDS, Client, Json, Path, events_of

if TYPE_CHECKING:
    from claude_agent_sdk import HookMatcher

GATES = (
    "PreToolUse",
    "PreSkillShellCommand",
    "PermissionRequest",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "PreCompact",
)
OTHERS = ("PostToolUse", "PostToolUseFailure", "Stop", "SubagentStart", "SubagentStop", "Notification")


def claude_hooks(
    *,
    binary: Path = "wasmhook",
    config: Path | None = None,
    project: Path | None = None,
    events: Iterable[str] = (),
) -> "dict[Any, list[HookMatcher]]":
    """A value for the `hooks` of `ClaudeAgentOptions`.

    `config` stands in for the user's and the project's files. `project` is where the session
    began unless it is given. `events` are registered besides the usual ones.
    """
    from claude_agent_sdk import HookMatcher

    client = Client("claude", binary, config)
    first_folders: dict[str, str] = {}

    async def callback(payload: Any, _tool_use_id: str | None, _context: Any) -> Any:
        event = payload["hook_event_name"]
        root = project or first_folders.setdefault(payload["session_id"], payload["cwd"])
        try:
            return await client.ask(event, payload, root)
        except Exception as error:  # noqa: BLE001 - whatever the cause, a gate must close
            return _refusal(event, client.explain(error))

    return {
        event: [
            HookMatcher(
                hooks=[callback],
                timeout=TIMEOUT_SECONDS + 5,
                on_failure="block" if event in GATES else None,
            )
        ]
        for event in events_of((*GATES, *OTHERS), events)
    }


def _refusal(event: str, reason: str) -> Json:
    if event in ("PreToolUse", "PreSkillShellCommand"):
        specific: Json = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    elif event == "PermissionRequest":
        specific = {"decision": {"behavior": "deny", "message": reason}}
    else:
        return {"decision": "block", "reason": reason} if event in GATES else {"systemMessage": reason}
    return {"hookSpecificOutput": {"hookEventName": event, **specific}}
