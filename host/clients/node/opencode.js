// OpenCode, where a hook denies by throwing, and rewrites by changing its argument in place.

import { ask, explain } from "./client.js";

const SESSION_EVENTS = ["session.created", "session.idle", "session.compacted", "session.deleted", "session.error"];

/**
 * An OpenCode plugin. `wasmhook install opencode` sets one up.
 * @param {import("./client.js").Options} [options]
 * @returns {(context: {directory: string}) => Promise<Record<string, (input: any, output?: any) => Promise<void>>>}
 */
export function opencodePlugin(options = {}) {
  return async ({ directory }) => {
    /** @type {(hook: string, fields: object, gate?: boolean) => Promise<Record<string, any>>} */
    const judge = async (hook, fields, gate) => {
      const payload = { hook, directory: options.project ?? directory, ...fields };
      const answer = await ask(options, { runtime: "opencode", event: hook, payload }).catch((error) => {
        if (gate) throw new Error(explain(options, error));
        console.error(explain(options, error));
        return /** @type {Record<string, any>} */ ({});
      });
      if (answer.decision === "deny") throw new Error(answer.reason);
      return answer;
    };

    return {
      "tool.execute.before": async (input, output) => {
        const { args } = await judge("tool.execute.before", { input, output }, true);
        if (!args) return;
        for (const key of Object.keys(output.args)) delete output.args[key];
        Object.assign(output.args, args);
      },
      "tool.execute.after": async (input, output) => {
        // An MCP tool's result is a list of parts.
        const parts = output.content?.flatMap((/** @type {any} */ part) => part.text ?? part.resource?.text ?? []);
        const text = output.output ?? parts?.join("\n");
        const answer = await judge("tool.execute.after", { input, output: { ...output, output: text } });
        if (answer.output === undefined && !answer.context) return;
        const shown = [answer.output ?? text, answer.context].filter(Boolean).join("\n\n");
        if (parts) output.content = [{ type: "text", text: shown }];
        else output.output = shown;
      },
      "chat.message": async (input, output) => {
        const parts = output.parts.filter((/** @type {any} */ part) => part.type === "text");
        const prompt = parts.map((/** @type {any} */ part) => part.text).join("\n");
        const { context } = await judge("chat.message", { input, prompt }, true).catch((error) => {
          // OpenCode itself shows only "Unexpected server error".
          console.error(error.message);
          throw error;
        });
        if (context && parts.length > 0) parts[0].text += `\n\n${context}`;
      },
      "chat.params": async (input) => void (await judge("chat.params", { input: { sessionID: input.sessionID } })),
      "experimental.session.compacting": async (input) => void (await judge("experimental.session.compacting", { input })),
      event: async ({ event }) => {
        if (SESSION_EVENTS.includes(event.type)) await judge(event.type, { input: event.properties });
      },
    };
  };
}
