// Usage: agent_sdk.js BINARY PROMPT

import { query } from "@anthropic-ai/claude-agent-sdk";
import { claudeHooks } from "wasmhook";

const [binary, prompt] = process.argv.slice(2);
const options = { hooks: claudeHooks({ binary }), allowedTools: ["Bash", "Write"], permissionMode: "default" };
for await (const message of query({ prompt, options })) console.log(JSON.stringify(message));
