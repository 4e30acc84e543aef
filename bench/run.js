// Times the public functions and the commands. cases.js says what a case is.
import { spawnSync } from "node:child_process";
import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, Option } from "commander";
import { allRows, isCommand, namesIn, publicNames } from "./cases.js";

const SCALES = ["small", "usual", "tenfold"];
/** Caches and logarithms may double what the job needs. */
const SLACK = 2;
/** Below these, growth is noise. */
const [LEAST_SECONDS, LEAST_MIB] = [0.5, 500];

const program = new Command("npm run bench --")
  .argument(
    "[words...]",
    "run the rows that have every one of these words in their family, name or shape; a,b is either",
  )
  .addOption(new Option("--sizes <size...>", "the sizes to run").choices(SCALES).default(SCALES))
  .option("--cap <seconds>", "stop a run after this long", Number, 30)
  .option("--json", "print a line of JSON for each row, in seconds")
  .option("--profile <folder>", "write a CPU profile of each run there")
  .option("--missing", "list the functions and commands that have no case")
  .parse();
const options = program.opts();
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const rows = await allRows();

if (options.missing) {
  const timed = namesIn(rows);
  for (const name of await publicNames()) if (!timed.has(name)) console.log(name);
} else {
  const chosen = rows.filter(isChosen);
  if (chosen.length === 0) program.error("No row has all of those words.");
  if (!options.json) {
    const heads = ["size", "small", "usual", "CPU", "MiB", "tenfold", "CPU", "MiB", "growth"];
    console.log(line("case", "shape", heads, ""));
  }
  for (const row of chosen) {
    const result = judged(row);
    console.log(options.json ? JSON.stringify(result) : described(result));
    if (result.faults.length > 0) process.exitCode = 1;
  }
}

function isChosen(row) {
  const names = [row.family, row.title, row.shape, ...(row.covers ?? []), isCommand(row) ? "commands" : "functions"];
  const words = new Set([row.name, ...names.join(" ").split(/[ .]/)]);
  return program.args.every((given) => given.split(",").some((word) => words.has(word)));
}

function judged(row) {
  const { family, title, shape, size, power } = row;
  const result = { family, title, shape, size, power, faults: [] };
  for (const scale of SCALES.filter((each) => options.sizes.includes(each) && (each !== "small" || row.isFirst))) {
    result[scale] = measured(row, scale);
    if (!result[scale].failure) continue;
    result.faults.push(`FAILED ${scale}: ${result[scale].failure}`);
    break;
  }
  const { usual, tenfold } = result;
  if (usual?.cpu && tenfold?.cpu) {
    // CPU time, which other work on the machine changes least.
    result.growth = tenfold.cpu / usual.cpu;
    const needed = 10 ** power;
    if (result.growth > SLACK * needed && tenfold.cpu > LEAST_SECONDS)
      result.faults.push(`TIME grows faster than the ${needed.toFixed(0)} times that the job needs`);
    if (tenfold.peakMiB > needed * usual.peakMiB && tenfold.peakMiB > LEAST_MIB)
      result.faults.push(`MEMORY grows faster than the ${needed.toFixed(0)} times that the job needs`);
  }
  return result;
}

function measured(row, scale) {
  const profile = options.profile ? ["--cpu-prof", "--cpu-prof-dir", options.profile] : [];
  const measure = ["--expose-gc", here("measure.js"), row.family, row.index, scale];
  const answer = ({ stdout }) => JSON.parse(stdout.trim().split("\n").at(-1));
  if (!isCommand(row)) {
    const run = node([...profile, ...measure]);
    return trouble(run, scale) ?? answer(run);
  }
  const folder = mkdtempSync(join(tmpdir(), "ergodic-bench-"));
  const output = openSync(join(folder, "standard-output"), "w");
  try {
    const prepared = node([...measure, folder]);
    if (prepared.status !== 0) return trouble(prepared);
    const command = [...profile, "--require", here("usage.cjs"), here("../dist/cli.cjs"), ...answer(prepared)];
    const run = node(command, { cwd: folder, stdio: ["ignore", output, "pipe", "pipe"] });
    return trouble(run, scale) ?? { wall: run.wall, ...JSON.parse(run.output[3]) };
  } finally {
    closeSync(output);
    rmSync(folder, { recursive: true });
  }
}

function node(args, settings) {
  const start = performance.now();
  const limits = { timeout: 1000 * options.cap, killSignal: "SIGKILL", maxBuffer: 2 ** 26 };
  const run = spawnSync(process.execPath, args, { encoding: "utf8", ...limits, ...settings });
  return { ...run, wall: (performance.now() - start) / 1000 };
}

/** What worked at the usual size and gets exit 2 at ten times that has met a stated limit. All else is a failure. */
function trouble({ status, signal, error, stderr, wall }, scale) {
  if (status === 0) return undefined;
  if (error?.code === "ETIMEDOUT") return { failure: `not done in ${options.cap} s` };
  const message = /^\w*Error: .*/m.exec(stderr)?.[0] ?? stderr.trim().split("\n").at(-1);
  if (status === 2 && scale === "tenfold") return { refusal: message, wall };
  return { failure: `${signal ?? `exit ${status}`} after ${time(wall)}: ${message}` };
}

function described({ title, shape, size, small, usual, tenfold, growth, faults }) {
  const large = (run) => [time(run?.wall), time(run?.cpu), run?.peakMiB?.toFixed(0)];
  const cells = [size, time(small?.wall), ...large(usual), ...large(tenfold), growth?.toFixed(1)];
  return line(
    title,
    shape,
    cells,
    [...faults, ...(tenfold?.refusal ? [`refused: ${tenfold.refusal}`] : [])].join("; "),
  );
}

function line(title, shape, cells, remark) {
  const figures = cells.map((cell) => `${cell ?? ""}`.padStart(8)).join(" ");
  return `${title.padEnd(32)} ${shape.padEnd(16)} ${figures}  ${remark}`.trimEnd();
}

function time(seconds) {
  if (seconds === undefined) return undefined;
  const [scale, unit] = seconds < 1e-3 ? [1e6, "µs"] : seconds < 1 ? [1e3, "ms"] : [1, "s"];
  return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}
