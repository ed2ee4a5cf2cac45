/**
 * A value for the SDK's `hooks` option.
 * @param {import("./client.js").Options & {events?: string[]}} [options] `events` are registered besides the usual ones.
 * @returns {Record<string, {hooks: Callback[], timeout: number, onFailure?: "block"}[]>}
 */
export function claudeHooks(options?: import("./client.js").Options & {
    events?: string[];
}): Record<string, {
    hooks: Callback[];
    timeout: number;
    onFailure?: "block";
}[]>;
export type Json = import("./client.js").Json;
export type Callback = (input: any, toolUseId: string | undefined, context: {
    signal: AbortSignal;
}) => Promise<any>;
