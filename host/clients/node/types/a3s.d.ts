/**
 * Registers wasmhook on a session.
 * @param {Session} session
 * @param {import("./client.js").Options & {events?: string[], version?: string}} [options] `events` are registered besides
 *   the usual ones. `version` is A3S's: unless it is 9 or later, a retry or a rewrite blocks the call,
 *   and a refused prompt cancels the run.
 */
export function registerA3s(session: Session, options?: import("./client.js").Options & {
    events?: string[];
    version?: string;
}): void;
export type Json = import("./client.js").Json;
export type Session = {
    registerHook(id: string, event: string, matcher: any, config: any, handler: (event: any) => any): unknown;
    cancel(): unknown;
    workspace?: string;
};
