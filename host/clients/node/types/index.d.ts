export { registerA3s } from "./a3s.js";
export { claudeHooks } from "./claude.js";
export { opencodePlugin } from "./opencode.js";
export type Options = import("./client.js").Options;
