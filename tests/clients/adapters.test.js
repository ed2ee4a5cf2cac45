// What the Node adapter does that no installable client shows. Usage: WASMHOOK=BINARY node --test THIS

import assert from "node:assert/strict";
import { test } from "node:test";
import { claudeHooks, registerA3s } from "wasmhook";

const binary = process.env.WASMHOOK;

// A3S's own Node package cannot be installed, so this has the one method that the adapter calls.
function handlers(options) {
  const registered = {};
  registerA3s({ registerHook: (_id, event, _matcher, _config, handler) => (registered[event] = handler) }, options);
  return registered;
}

const call = (command) => ({ event_type: "pre_tool_use", payload: { tool: "bash", args: { command } } });

test("a retry or a rewrite blocks unless A3S is new enough to obey it", () => {
  const [older, newer] = [handlers({ binary }), handlers({ binary, version: "9.1.3" })];
  for (const [command, before, after] of [
    ["ls", "continue", "continue"],
    ["denied", "block", "block"],
    ["later", "block", "retry"],
    ["original", "block", "continue"],
  ]) {
    assert.deepEqual([older, newer].map((all) => all.pre_tool_use(call(command)).action), [before, after]);
  }
  assert.deepEqual(newer.pre_tool_use(call("original")).modified, { updatedInput: { command: "rewritten" } });
});

test("a binary that is missing, fails or says nothing closes gates and only gates", async () => {
  for (const broken of ["/no/such/wasmhook", "/bin/false", "/bin/true"]) {
    assert.equal(handlers({ binary: broken }).pre_tool_use(call("x".repeat(1 << 20))).action, "block");
    assert.equal(handlers({ binary: broken }).post_tool_use({}).action, "continue");
    const answer = (event) => claudeHooks({ binary: broken })[event][0].hooks[0]({}, undefined, {});
    assert.equal((await answer("PreToolUse")).hookSpecificOutput.permissionDecision, "deny");
    assert.deepEqual(Object.keys(await answer("Stop")), ["systemMessage"]);
  }
});

test("the abort signal ends a call that is under way", async () => {
  const input = { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command: "sleeping" } };
  const answer = await claudeHooks({ binary }).PreToolUse[0].hooks[0](input, undefined, { signal: AbortSignal.timeout(100) });
  assert.match(answer.hookSpecificOutput.permissionDecisionReason, /ABORT/);
});
