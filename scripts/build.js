// Builds dist/: the kernels, the JavaScript of every entry point, the workbench, and the type declarations.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildCommand } from "./command.js";
import { buildKernels } from "./kernels.js";
import { buildStudio } from "./studio.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
await buildKernels();
rmSync("dist", { recursive: true, force: true });
const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const folders = Object.keys(exports).flatMap((path) => /^\.\/(\w+)$/.exec(path)?.[1] ?? []);
const common = {
  outdir: "dist",
  bundle: true,
  format: "esm",
  target: "es2023",
  packages: "external",
  loader: { ".wasm": "binary" },
  logLevel: "warning",
};
await Promise.all([
  buildStudio(),
  build({
    ...common,
    entryPoints: {
      index: "src/index.ts",
      ...Object.fromEntries(folders.map((name) => [name, `src/${name}/index.ts`])),
    },
    platform: "neutral",
    splitting: true,
    chunkNames: "library/[name]-[hash]",
    // Left for the user's runtime or bundler, which picks Node's pool or the browser's.
    external: ["#pool"],
    tsconfigRaw: {},
  }),
  build({ ...common, entryPoints: ["src/kernels/pool-browser.ts"] }),
  build({ ...common, entryPoints: ["src/kernels/pool-node.ts"], platform: "node" }),
  buildCommand(),
]);
chmodSync("dist/cli.cjs", 0o755);

const declarations = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"];
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...declarations, "--outDir", "dist/types"], {
  stdio: "inherit",
});
rmSync("dist/types/studio", { recursive: true });
