// The Claude Agent SDK.

import { TIMEOUT_SECONDS, ask, eventsOf, explain } from "./client.js";

/** @typedef {import("./client.js").Json} Json */
/** @typedef {(input: any, toolUseId: string | undefined, context: {signal: AbortSignal}) => Promise<any>} Callback */

/** @type {Record<string, (reason: string, hookEventName: string) => Json>} */
const GATES = {
  PreToolUse: denyCall,
  PreSkillShellCommand: denyCall,
  PermissionRequest: (message, hookEventName) => ({
    hookSpecificOutput: { hookEventName, decision: { behavior: "deny", message } },
  }),
  UserPromptSubmit: block,
  UserPromptExpansion: block,
  PreCompact: block,
};
const OTHERS = ["PostToolUse", "PostToolUseFailure", "Stop", "SubagentStart", "SubagentStop", "SessionStart", "Notification"];

/** @type {(reason: string, hookEventName: string) => Json} */
function denyCall(reason, hookEventName) {
  return { hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason: reason } };
}

/** @type {(reason: string) => Json} */
function block(reason) {
  return { decision: "block", reason };
}

/**
 * A value for the SDK's `hooks` option.
 * @param {import("./client.js").Options & {events?: string[]}} [options] `events` are registered besides the usual ones.
 * @returns {Record<string, {hooks: Callback[], timeout: number, onFailure?: "block"}[]>}
 */
export function claudeHooks(options = {}) {
  /** @type {Map<string, string>} */
  const firstFolders = new Map();

  /** @param {string} event */
  const matcher = (event) => {
    /** @type {Callback} */
    const callback = async (payload, _toolUseId, { signal }) => {
      if (!firstFolders.has(payload.session_id)) firstFolders.set(payload.session_id, payload.cwd);
      const project = options.project ?? firstFolders.get(payload.session_id);
      try {
        return await ask(options, { runtime: "claude", event, payload, project }, signal);
      } catch (error) {
        const reason = explain(options, error);
        return GATES[event]?.(reason, event) ?? { systemMessage: reason };
      }
    };
    return [{ hooks: [callback], timeout: TIMEOUT_SECONDS + 5, ...(event in GATES && { onFailure: /** @type {const} */ ("block") }) }];
  };
  return Object.fromEntries(eventsOf([...Object.keys(GATES), ...OTHERS], options).map((event) => [event, matcher(event)]));
}
