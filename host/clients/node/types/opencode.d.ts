/**
 * An OpenCode plugin. `wasmhook install opencode` sets one up.
 * @param {import("./client.js").Options} [options]
 * @returns {(context: {directory: string}) => Promise<Record<string, (input: any, output?: any) => Promise<void>>>}
 */
export function opencodePlugin(options?: import("./client.js").Options): (context: {
    directory: string;
}) => Promise<Record<string, (input: any, output?: any) => Promise<void>>>;
