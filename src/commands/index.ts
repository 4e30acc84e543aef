import type { Command } from "./command.js";

/** Every command, in the order of the help. Each is loaded only when it is wanted. */
export const commands = new Map<string, () => Promise<{ default: unknown }>>([
  ["analyze", () => import("./analyze.js")],
  ["classify", () => import("./classify.js")],
  ["stationary", () => import("./stationary.js")],
  ["limit", () => import("./limit.js")],
  ["hit", () => import("./hit.js")],
  ["evolve", () => import("./evolve.js")],
  ["power", () => import("./power.js")],
  ["path", () => import("./path.js")],
  ["simulate", () => import("./simulate.js")],
  ["absorb", () => import("./absorb.js")],
  ["passage", () => import("./passage.js")],
  ["reward", () => import("./reward.js")],
  ["sensitivity", () => import("./sensitivity.js")],
  ["rank", () => import("./rank.js")],
  ["lump", () => import("./lump.js")],
  ["watch", () => import("./watch.js")],
  ["reverse", () => import("./reverse.js")],

  ["plot", () => import("./plot.js")],
  ["convert", () => import("./convert.js")],
  ["mixing", () => import("./mixing.js")],
  ["spectrum", () => import("./spectrum.js")],
  ["sweep", () => import("./sweep.js")],
  ["metastable", () => import("./metastable.js")],
]) as Map<string, () => Promise<{ default: Command }>>;
