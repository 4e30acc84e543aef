import type { Command } from "./command.js";

/** Every command, in the order of the help. Each is loaded only when it is wanted. */
export const commands = new Map<string, () => Promise<{ default: unknown }>>([
  ["stationary", () => import("./stationary.js")],
]) as Map<string, () => Promise<{ default: Command }>>;
