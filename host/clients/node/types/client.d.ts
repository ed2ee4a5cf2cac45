/**
 * The events to register. A slip in the options would otherwise leave policy off.
 * @param {string[]} usual
 * @param {Options & {events?: string[]}} options
 */
export function eventsOf(usual: string[], options: Options & {
    events?: string[];
}): string[];
/**
 * Rejects if the binary is missing, dies or is aborted.
 * @param {Options} options
 * @param {Call} call
 * @param {AbortSignal} [signal]
 * @returns {Promise<Json>}
 */
export function ask(options: Options, call: Call, signal?: AbortSignal): Promise<Json>;
/**
 * Throws if the binary is missing or dies.
 * @param {Options} options
 * @param {Call} call
 * @returns {Json}
 */
export function askSync(options: Options, call: Call): Json;
/**
 * @param {Options} options
 * @param {unknown} error
 */
export function explain(options: Options, error: unknown): string;
/**
 * @typedef {object} Options
 * @property {string} [binary] The wasmhook command. By default it is looked for on the PATH.
 * @property {string | null} [config] A file to use instead of the user's and the project's.
 * @property {string} [project] The project root. By default it is where the session began.
 */
/** @typedef {Record<string, any>} Json */
/** @typedef {{runtime: string, event: string, payload: Json, project?: string}} Call */
/** Above the binary's own deadline, so that this only ends one that has hung. */
export const TIMEOUT_SECONDS: 30;
export type Options = {
    /**
     * The wasmhook command. By default it is looked for on the PATH.
     */
    binary?: string | undefined;
    /**
     * A file to use instead of the user's and the project's.
     */
    config?: string | null | undefined;
    /**
     * The project root. By default it is where the session began.
     */
    project?: string | undefined;
};
export type Json = Record<string, any>;
export type Call = {
    runtime: string;
    event: string;
    payload: Json;
    project?: string;
};
