// Builds dist/: the kernels, the JavaScript of every entry point, and the type declarations.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildKernels } from "./kernels.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
await buildKernels();
rmSync("dist", { recursive: true, force: true });
const settings = {
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "neutral",
  target: "es2023",
  packages: "external",
  // Left for the user's runtime or bundler, which picks Node's pool or the browser's.
  external: ["#pool"],
  tsconfigRaw: {},
  loader: { ".wasm": "binary" },
  logLevel: "warning",
};
// Built together, the command's many lazy imports would cut the library into dozens of files, each slow to load.
const library = {
  index: "src/index.ts",
  io: "src/io/index.ts",
  report: "src/report/index.ts",
  node: "src/node/index.ts",
};
await Promise.all([
  build({ ...settings, entryPoints: library, chunkNames: "library/[name]-[hash]" }),
  build({ ...settings, entryPoints: { cli: "src/cli/main.ts" }, chunkNames: "command/[name]-[hash]" }),
  build({ ...settings, entryPoints: ["src/kernels/pool-browser.ts"], splitting: false }),
  build({
    ...settings,
    entryPoints: ["src/kernels/pool-node.ts", "src/kernels/worker.ts"],
    splitting: false,
    platform: "node",
  }),
]);
chmodSync("dist/cli.js", 0o755);

const declarations = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"];
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...declarations, "--outDir", "dist/types"], {
  stdio: "inherit",
});
