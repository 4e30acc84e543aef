// Builds dist/: the kernels, the JavaScript of every entry point, the workbench, and the type declarations.
import { execFileSync } from "node:child_process";
import { chmodSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildCommand } from "./command.js";
import { buildKernels } from "./kernels.js";
import { buildLibrary } from "./library.js";
import { buildStudio } from "./studio.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
await buildKernels();
rmSync("dist", { recursive: true, force: true });
await Promise.all([buildStudio(), buildLibrary(), buildCommand()]);
chmodSync("dist/cli.cjs", 0o755);

const declarations = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--noCheck"];
execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...declarations, "--outDir", "dist/types"], {
  stdio: "inherit",
});
rmSync("dist/types/studio", { recursive: true });
