"""Usage: agent_sdk.py BINARY PROMPT"""

import asyncio
import sys

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient
from wasmhook import claude_hooks


async def main(binary, prompt):
    hooks = claude_hooks(binary=binary)
    options = ClaudeAgentOptions(hooks=hooks, allowed_tools=["Bash", "Write"], permission_mode="default")
    async with ClaudeSDKClient(options) as client:
        await client.query(prompt)
        async for message in client.receive_response():
            print(message)


asyncio.run(main(*sys.argv[1:]))
