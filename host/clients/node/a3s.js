// A3S Code, whose callbacks are synchronous.

import { TIMEOUT_SECONDS, askSync, eventsOf, explain } from "./client.js";

/** @typedef {import("./client.js").Json} Json */
/** @typedef {{registerHook(id: string, event: string, matcher: any, config: any, handler: (event: any) => any): unknown, cancel(): unknown, workspace?: string}} Session */

const GATES = ["pre_tool_use", "pre_prompt", "pre_planning", "pre_run_control"];
const OTHERS = ["post_tool_use", "post_response", "session_end", "on_error"];

/** The first major version that is known to obey a retry and a rewrite. */
const OBEDIENT = 9;

/**
 * Registers wasmhook on a session.
 * @param {Session} session
 * @param {import("./client.js").Options & {events?: string[], version?: string}} [options] `events` are registered besides
 *   the usual ones. `version` is A3S's: unless it is 9 or later, a retry or a rewrite blocks the call,
 *   and a refused prompt cancels the run.
 */
export function registerA3s(session, options = {}) {
  const obedient = parseInt(options.version ?? "0") >= OBEDIENT;
  const project = options.project ?? session.workspace;

  for (const event of eventsOf([...GATES, ...OTHERS], options)) {
    /** @param {Json} payload */
    const judge = (payload) => {
      try {
        const answer = askSync(options, { runtime: "a3s", event, payload, project });
        return obedient ? answer : forOldVersions(answer);
      } catch (error) {
        if (GATES.includes(event)) return { action: "block", reason: explain(options, error) };
        console.error(explain(options, error));
        return { action: "continue" };
      }
    };
    /** @param {Json} payload */
    const handler = (payload) => {
      const answer = judge(payload);
      if (!obedient && event !== "pre_tool_use" && answer.action === "block") {
        console.error(answer.reason);
        session.cancel();
      }
      return answer;
    };
    try {
      session.registerHook(`wasmhook-${event}`, event, {}, { timeoutMs: (TIMEOUT_SECONDS + 5) * 1000 }, handler);
    } catch (error) {
      // Older versions have no run control, and so nothing to guard there.
      if (event !== "pre_run_control" || obedient) throw error;
    }
  }
}

/**
 * Older versions would go ahead with the original call.
 * @param {Json} answer
 * @returns {Json}
 */
function forOldVersions(answer) {
  if (answer.action === "retry") return { action: "block", reason: answer.reason };
  const rewritten = ["updatedInput", "prompt", "modified_task"].some((key) => key in (answer.modified ?? {}));
  return rewritten ? { action: "block", reason: "A hook rewrote this, and this version of A3S would ignore that." } : answer;
}
