"""Connects runtimes whose hooks are callbacks to the wasmhook binary. There is no policy here."""

from ._a3s import register_a3s
from ._claude import claude_hooks

__all__ = ["claude_hooks", "register_a3s"]
