// One row at one size, in a process of its own: `node bench/measure.js FAMILY INDEX SCALE [FOLDER]`.
// It times a function, or writes a command's files and gives its arguments. The answer is the last line, in JSON.
import { join } from "node:path";
import { InputError } from "ergodic";
import { saveFile } from "ergodic/node";
import { isCommand, rowsOf } from "./cases.js";

/** For how much CPU time a small call is repeated. The first half warms it up. */
const SMALL_SECONDS = 0.3;

const [family, index, scale, folder] = process.argv.slice(2);
const row = (await rowsOf(family))[index];
const size = { small: row.small, usual: row.size, tenfold: 10 * row.size }[scale];
try {
  console.log(JSON.stringify(await (isCommand(row) ? prepare() : scale === "small" ? repeat() : once())));
} catch (error) {
  if (!(error instanceof InputError && error.code === "too-large")) throw error;
  console.error(error.message);
  process.exitCode = 2;
}

async function prepare() {
  const input = await row.make(size);
  for (const [name, content] of Object.entries((await row.files?.(input, size)) ?? {})) {
    await saveFile(
      join(folder, name),
      typeof content === "string" || ArrayBuffer.isView(content) ? [content] : content,
    );
  }
  const args = typeof row.args === "function" ? row.args(input, size) : (row.args ?? []);
  return [...row.name.split(" ").slice(1), ...(Array.isArray(args) ? args.map(String) : args.split(" "))];
}

/** The median of warm calls. Each has a new input, since what is known of a model is kept with it. */
async function repeat() {
  const times = [];
  for (const begun = process.cpuUsage(); process.cpuUsage(begun).user < 1e6 * SMALL_SECONDS || times.length < 8; ) {
    const input = await row.make(size);
    const start = performance.now();
    const result = row.run(input, size);
    if (result instanceof Promise) await result;
    times.push(performance.now() - start);
  }
  const warm = times.slice(times.length >> 1).sort((a, b) => a - b);
  return { wall: warm[warm.length >> 1] / 1000 };
}

async function once() {
  // Loading code and kernels would hide the growth.
  await row.run(await row.make(row.small), row.small);
  const input = await row.make(size);
  globalThis.gc?.();
  const [start, before] = [performance.now(), process.cpuUsage()];
  await row.run(input, size);
  const [wall, { user, system }] = [(performance.now() - start) / 1000, process.cpuUsage(before)];
  return { wall, cpu: (user + system) / 1e6, peakMiB: process.resourceUsage().maxRSS / 1024 };
}
