// Builds dist/studio: static files that need no server. A page from file:// may load neither modules nor a worker's
// file, so both scripts are classic ones, and the engine's holds its source as text, from which the page starts workers.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";

const PAGES = "src/studio/pages";
const OUT = "dist/studio";

export const pageNames = () => readdirSync(PAGES).filter((name) => existsSync(`${PAGES}/${name}/page.tsx`));

export async function buildStudio() {
  const common = {
    bundle: true,
    minify: true,
    charset: "utf8",
    metafile: true,
    format: "iife",
    target: "es2023",
    loader: { ".wasm": "binary", ".csv": "text" },
    logLevel: "warning",
    plugins: [{ name: "studio", setup }],
  };
  const [page, engine] = await Promise.all([
    // Charts need the page's document, and diagrams and formulas take too long there. Each side omits the other's libraries.
    build({
      ...common,
      entryPoints: { studio: "src/studio/main.tsx" },
      outdir: OUT,
      external: ["@viz-js/viz", "temml"],
    }),
    build({ ...common, entryPoints: ["src/studio/worker.ts"], write: false, external: ["@observablehq/plot"] }),
  ]);
  writeFileSync(`${OUT}/engine.js`, `var ergodicEngine = ${JSON.stringify(engine.outputFiles[0].text)};\n`);
  writeFileSync(`${OUT}/licences.txt`, notices(Object.keys({ ...page.metafile.inputs, ...engine.metafile.inputs })));
  cpSync("src/studio/static", OUT, { recursive: true });
}

/** `studio:page` and `studio:jobs` are modules that list that file of every page, by the name of its folder. */
function setup(bundler) {
  bundler.onResolve({ filter: /^#pool$/ }, () => ({ path: resolve("src/kernels/pool-browser.ts") }));
  bundler.onResolve({ filter: /^studio:/ }, ({ path }) => ({ path: path.split(":")[1], namespace: "pages" }));
  bundler.onLoad({ filter: /./, namespace: "pages" }, ({ path }) => {
    const names = pageNames();
    const imports = names.map((name, at) => `import * as m${at} from "./${name}/${path}.js";`);
    const entries = names.map((name, at) => `["${name}", m${at}]`);
    return { contents: `${imports.join("")} export default new Map([${entries}]);`, resolveDir: PAGES };
  });
}

/** Our own licence, then that of each package with a file among `inputs`. Viz.js ships no notice, so we keep one for it. */
function notices(inputs) {
  const folders = new Set(inputs.flatMap((file) => /^[^(]*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notice = (folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map((file) => readFileSync(`${folder}/${file}`, "utf8"))].join(
      "\n\n",
    );
  };
  const all = [...[".", ...[...folders].sort()].map(notice), readFileSync("scripts/viz-notice.txt", "utf8")];
  return all.join(`\n${"-".repeat(80)}\n`);
}
