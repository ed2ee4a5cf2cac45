"""Hands one event to `wasmhook run`."""

import asyncio
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
Path = str | os.PathLike[str]

# Above the binary's own deadline, so that this only ends one that has hung.
TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Client:
    """Its calls raise if the binary is missing or dies."""

    runtime: str
    binary: Path
    config: Path | None

    def ask_sync(self, event: str, payload: Json, project: Path | None) -> Json:
        ended = subprocess.run(
            self._command(event),
            input=json.dumps(payload).encode(),
            capture_output=True,
            cwd=project,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        return _answer(ended.returncode, ended.stdout, ended.stderr)

    async def ask(self, event: str, payload: Json, project: Path) -> Json:
        pipe = subprocess.PIPE
        environment = {**os.environ, "CLAUDE_PROJECT_DIR": os.fspath(project)}
        child = await asyncio.create_subprocess_exec(
            *self._command(event), stdin=pipe, stdout=pipe, stderr=pipe, env=environment
        )
        try:
            exchange = child.communicate(json.dumps(payload).encode())
            stdout, stderr = await asyncio.wait_for(exchange, TIMEOUT_SECONDS)
        finally:
            # Also when the SDK cancels the callback.
            if child.returncode is None:
                child.kill()
                await child.wait()
        return _answer(child.returncode, stdout, stderr)

    def explain(self, error: Exception) -> str:
        return f"wasmhook could not run ({self.binary}): {error!r}. Install it, or set `binary`."

    def _command(self, event: str) -> list[Path]:
        config = ["--config", os.path.abspath(self.config)] if self.config else []
        return [self.binary, "run", "--runtime", self.runtime, "--hook-event", event, *config]


def events_of(usual: Iterable[str], more: Iterable[str]) -> list[str]:
    """The events to register. A slip in their names would otherwise leave policy off."""
    events = list(dict.fromkeys((*usual, *more)))
    if isinstance(more, str) or not all(name.isidentifier() for name in events):
        raise TypeError("`events` is a list of the runtime's own event names")
    return events


def _answer(status: int | None, stdout: bytes, stderr: bytes) -> Json:
    # Exit code 2 comes with an answer too.
    if status not in (0, 2):
        raise RuntimeError(f"it ended with {status}")
    answer = json.loads(stdout)
    if not isinstance(answer, dict):
        raise TypeError("its answer is not an object")
    if status == 0:
        sys.stderr.write(stderr.decode(errors="replace"))
    return answer
