// Hands one event to `wasmhook run`. There is no policy here.

import { execFile, spawnSync } from "node:child_process";

/**
 * @typedef {object} Options
 * @property {string} [binary] The wasmhook command. By default it is looked for on the PATH.
 * @property {string | null} [config] A file to use instead of the user's and the project's.
 * @property {string} [project] The project root. By default it is where the session began.
 */

/** @typedef {Record<string, any>} Json */
/** @typedef {{runtime: string, event: string, payload: Json, project?: string}} Call */

/** Above the binary's own deadline, so that this only ends one that has hung. */
export const TIMEOUT_SECONDS = 30;

/**
 * The events to register. A slip in the options would otherwise leave policy off.
 * @param {string[]} usual
 * @param {Options & {events?: string[]}} options
 */
export function eventsOf(usual, options) {
  const unknown = Object.keys(options).find((key) => !["binary", "config", "project", "events", "version"].includes(key));
  if (unknown) throw new TypeError(`wasmhook has no option \`${unknown}\``);
  const { events = [] } = options;
  if (!Array.isArray(events) || !events.every((name) => /^\w+$/.test(name))) {
    throw new TypeError("`events` is a list of the runtime's own event names");
  }
  return [...new Set([...usual, ...events])];
}

/**
 * @param {Options} options
 * @param {Call} call
 */
function launch(options, { runtime, event, project }) {
  const config = options.config ? ["--config", options.config] : [];
  return /** @type {const} */ ([
    options.binary ?? "wasmhook",
    ["run", "--runtime", runtime, "--hook-event", event, ...config],
    {
      // The variable may be left over from an agent that started this program.
      env: { ...process.env, CLAUDE_PROJECT_DIR: project ?? "" },
      cwd: runtime === "a3s" ? project : undefined,
      encoding: "utf8",
      timeout: TIMEOUT_SECONDS * 1000,
      killSignal: "SIGKILL",
      maxBuffer: 1 << 29,
    },
  ]);
}

/**
 * Exit code 2 comes with an answer too. Anything else means that there is none.
 * @param {unknown} status
 * @param {string} stdout
 * @param {string} stderr
 * @returns {Json}
 */
function answerOf(status, stdout, stderr) {
  if (status !== 0 && status !== 2) throw new Error(`it ended with ${status}`);
  const answer = JSON.parse(stdout);
  if (answer?.constructor !== Object) throw new Error("its answer is not an object");
  if (status === 0 && stderr) process.stderr.write(stderr);
  return answer;
}

/**
 * Rejects if the binary is missing, dies or is aborted.
 * @param {Options} options
 * @param {Call} call
 * @param {AbortSignal} [signal]
 * @returns {Promise<Json>}
 */
export async function ask(options, call, signal) {
  const [binary, args, settings] = launch(options, call);
  const input = JSON.stringify(call.payload);
  /** @type {[unknown, string, string]} */
  const ended = await new Promise((resolve) => {
    const child = execFile(binary, args, { ...settings, signal }, (error, stdout, stderr) =>
      resolve([error ? (error.code ?? error.signal) : 0, stdout, stderr]),
    );
    // If it stops reading, how it ends says why.
    child.stdin?.on("error", () => {}).end(input);
  });
  return answerOf(...ended);
}

/**
 * Throws if the binary is missing or dies.
 * @param {Options} options
 * @param {Call} call
 * @returns {Json}
 */
export function askSync(options, call) {
  const [binary, args, settings] = launch(options, call);
  const ended = spawnSync(binary, args, { ...settings, input: JSON.stringify(call.payload) });
  return answerOf(ended.status ?? ended.signal ?? ended.error?.message, ended.stdout, ended.stderr);
}

/**
 * @param {Options} options
 * @param {unknown} error
 */
export function explain(options, error) {
  const cause = error instanceof Error ? error.message : error;
  return `wasmhook could not run (${options.binary ?? "wasmhook"}): ${cause}. Install it, or set \`binary\`.`;
}
