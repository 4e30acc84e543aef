// Compiles the AssemblyScript kernels, and derives their TypeScript signatures so that the two cannot drift.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";

const SOURCE = "src/kernels/assembly";
const TARGET = "src/kernels/generated";
const FLAGS = "-O3 --noAssert --runtime stub --use abort= --importMemory --noExportMemory --maximumMemory 65536";
// `--debug` keeps the names of functions, for profiles. A browser is spared their download.
const BUILDS = { plain: "--enable simd", shared: "--enable simd,threads --sharedMemory --debug" };
const SCALARS = { i32: "number", u32: "number", f64: "number", usize: "number", bool: "number", void: "void" };
const WIDTHS = { f64: 8, bool: 1 };

export async function buildKernels() {
  const files = readdirSync(SOURCE).map((name) => `${SOURCE}/${name}`);
  const texts = files.map((file) => readFileSync(file, "utf8"));
  const stamp = createHash("sha256")
    .update(texts.join("") + readFileSync(new URL(import.meta.url)) + readFileSync("package.json"))
    .digest("hex");
  if (existsSync(`${TARGET}/stamp`) && readFileSync(`${TARGET}/stamp`, "utf8") === stamp) return;

  mkdirSync(TARGET, { recursive: true });
  const entries = files.filter((file) => file.endsWith(".kernel.ts"));
  await Promise.all(Object.entries(BUILDS).map(([name, flags]) => compile(entries, name, flags)));
  const kernelTexts = entries.map((file) => texts[files.indexOf(file)]);
  requireDistinctNames(kernelTexts.join("\n"));
  writeFileSync(`${TARGET}/signatures.ts`, signatures(kernelTexts.join("\n"), texts.join("\n")));
  writeFileSync(`${TARGET}/stamp`, stamp);
}

/** Of two kernels with one name, the compiler silently keeps one. */
function requireDistinctNames(kernelText) {
  const names = [...kernelText.matchAll(/^export (?:function (\w+)|\{([^}]*)\})/gm)].flatMap(
    ([, one, list]) => one ?? list.match(/\w+/g),
  );
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (twice) throw new Error(`Two kernels are named ${twice}.`);
}

async function compile(entries, name, flags) {
  const options = `${FLAGS} ${flags} --outFile ${TARGET}/${name}.wasm`.split(" ");
  try {
    await promisify(execFile)(process.execPath, ["node_modules/assemblyscript/bin/asc.js", ...entries, ...options]);
  } catch (error) {
    console.error(error.stderr || error);
    process.exit(1);
  }
}

/** Every function that a `*.kernel.ts` file exports is a kernel; every exported class of plain fields is a record. */
function signatures(kernelText, allText) {
  const records = [...allText.matchAll(/^export class (\w+) \{\n((?:\s*(?:\w+!?: \w+;.*|\/?\*.*)\n)+)\}/gm)].map(
    ([, name, body]) => ({ name, fields: [...body.matchAll(/^\s*(\w+)!?: (\w+);/gm)] }),
  );
  const type = (name) =>
    SCALARS[name] ?? (records.some((record) => record.name === name) ? `Pointer<"${name}">` : `spans.${name}`);
  const typed = (text) => text.replace(/: (\w+)/g, (_, name) => `: ${type(name)}`);
  const kernels = [...kernelText.matchAll(/^export function (\w+\([^)]*\): \w+)/gm)].map(([, head]) => typed(head));
  const shapes = records.map(
    ({ name, fields }) => `${name}: { ${fields.map(([, field, kind]) => `${field}: ${type(kind)}`).join("; ")} }`,
  );
  const layouts = records.map(({ name, fields }) => [
    name,
    fields.map(([, field, kind]) => [field, WIDTHS[kind] ?? 4]),
  ]);
  return `import type * as spans from "../span.js";
import type { Pointer } from "../span.js";
export interface Kernels {\n  ${kernels.join(";\n  ")};\n}
export interface Records {\n  ${shapes.join(";\n  ")}\n}
export const layouts: Record<keyof Records, [string, number][]> = ${JSON.stringify(Object.fromEntries(layouts))};
`;
}
