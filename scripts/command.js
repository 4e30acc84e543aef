// Builds the command as CommonJS, which starts a quarter sooner than modules do. Node parses a file whole and opens each
// at a price, so what the first analysis of a chain needs lies in one file, and the rest in parts that are loaded when used.
// A package that is only an ES module must be imported by name, or with `import()`: its default would be lost here.
import { resolve } from "node:path";
import { build } from "rolldown";
import { pageNames } from "./studio.js";

const FIRST = /src[\\/](commands[\\/](analyze|stationary)|cli[\\/]program|report[\\/]text)\.ts$/;

export function buildCommand() {
  const common = {
    platform: "node",
    external: /^[^./#](?!:[\\/])/,
    resolve: { alias: { "#pool": resolve("src/kernels/pool-node.ts") } },
    moduleTypes: { ".wasm": "binary" },
    transform: { target: "es2023" },
  };
  const output = { dir: "dist", format: "cjs", strict: true, comments: false, entryFileNames: "[name].cjs" };
  const codeSplitting = { groups: [{ name: "first", test: FIRST }] };
  return Promise.all([
    build({
      ...common,
      input: { cli: "./src/cli/main.ts" },
      // A part looks for the workers and the workbench as if it lay in dist/.
      transform: {
        ...common.transform,
        define: {
          "import.meta.url": 'require("node:url").pathToFileURL(__dirname)',
          STUDIO_PAGES: JSON.stringify(pageNames()),
        },
      },
      output: { ...output, chunkFileNames: "command/[name].cjs", codeSplitting },
    }),
    ...Object.entries({ worker: "./src/kernels/worker.ts", sampler: "./src/node/sampler.ts" }).map(([name, file]) =>
      build({ ...common, input: { [name]: file }, output: { ...output, codeSplitting: false } }),
    ),
  ]);
}
