import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { filesIn, ROOT } from "./support.js";

/** From the bottom up, as in docs/architecture.md. Folders in one layer do not import each other. */
const LAYERS = [
  ["core"],
  ["kernels"],
  ["exact", "graph", "random"],
  ["linalg"],
  ["stats"],
  ["chain"],
  ["estimate"],
  ["hmm", "kalman", "mdp", "mcmc", "field", "queue", "poisson", "schedule", "text", "attribution"],
  ["io", "report", "index.ts"],
  ["node"],
  ["commands"],
  ["cli", "studio"],
];
const MAY_USE_NODE = /^src\/(cli|node)\/|^src\/kernels\/(pool-node|worker)\.ts$/;

const folderOf = (file) => file.split("/")[1];
const heightOf = (file) => LAYERS.findIndex((layer) => layer.includes(folderOf(file)));
const imports = [...filesIn("src", ".ts"), ...filesIn("src", ".tsx")].flatMap((file) =>
  [
    ...readFileSync(join(ROOT, file), "utf8").matchAll(/(?:^import [^"]*|^export [^"(=]* from |import\()"([^"]+)"/gm),
  ].map(([, target]) => ({ file, target })),
);

test("imports point down the layers", () => {
  const own = imports.filter(({ target }) => target.startsWith(".") && !target.endsWith("package.json"));
  assert.ok(own.length > 100);
  for (const { file, target } of own) {
    const imported = posix.join(posix.dirname(file), target);
    assert.ok(heightOf(file) >= 0, `${file} is in no layer`);
    assert.ok(
      folderOf(imported) === folderOf(file) || heightOf(imported) < heightOf(file),
      `${file} imports ${imported}`,
    );
  }
});

test("only the command line, the files entry and Node's pool import Node", () => {
  const users = imports.filter(({ target }) => target.startsWith("node:"));
  assert.ok(users.length > 0);
  for (const { file, target } of users) assert.match(file, MAY_USE_NODE, `${file} imports ${target}`);
});
