// Builds the library as modules: a file for each entry point in package.json, and shared parts.
import { readFileSync } from "node:fs";
import { build } from "rolldown";

/** The source of each entry point, by the name that it is imported under. */
export const entryPoints = Object.fromEntries(
  Object.keys(JSON.parse(readFileSync(new URL("../package.json", import.meta.url))).exports)
    .filter((path) => !path.endsWith(".json"))
    .map((path) => [`ergodic${path.slice(1)}`, `src${path.slice(1)}/index.ts`]),
);

/** Tells the user's bundler that a cache which nothing reads may go, with all that fills it. */
const pureCaches = {
  name: "pure-caches",
  renderChunk: (code) => code.replace(/^(const [\w$]+ = )(?=(cached|lazy)\()/gm, "$1/* @__PURE__ */ "),
};

/** Node opens each file at a price, so the lower layers, which every entry point needs, lie in a few. */
const GROUPS = [
  { name: "base", test: /src[\\/](core|kernels|exact|graph|random|linalg|stats)[\\/]/, priority: 1 },
  { name: "chains", test: /src[\\/](chain|estimate)[\\/]/ },
];

export function buildLibrary() {
  const common = { moduleTypes: { ".wasm": "binary" }, transform: { target: "es2023" }, external: /^[^./](?!:[\\/])/ };
  const output = { dir: "dist", comments: { annotation: true, jsdoc: false, legal: false } };
  return Promise.all([
    build({
      ...common,
      // `#pool` is left for the user's runtime or bundler, which picks Node's pool or the browser's.
      input: Object.fromEntries(
        Object.entries(entryPoints).map(([name, file]) => [name.split("/")[1] ?? "index", `./${file}`]),
      ),
      platform: "neutral",
      tsconfig: false,
      // A part that is imported only for its effects would draw a warning from the user's bundler.
      treeshake: { moduleSideEffects: false },
      // Such an import still keeps the module out of the command's first file.
      checks: { ineffectiveDynamicImport: false },
      plugins: [pureCaches],
      output: { ...output, chunkFileNames: "library/[name].js", codeSplitting: { groups: GROUPS } },
    }),
    build({ ...common, input: "./src/kernels/pool-browser.ts", platform: "browser", output }),
    build({ ...common, input: "./src/kernels/pool-node.ts", platform: "node", output }),
  ]);
}
