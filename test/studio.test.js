import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { exactChain, explain } from "ergodic";
import { assertRefuses, ergodic, folderWith, ROOT, serving } from "./support.js";

/** Sends the path as it is written, which `fetch` would tidy. */
function statusOf(address, path, options = {}) {
  return new Promise((resolve, reject) => {
    request(new URL(address).origin, { path, agent: false, ...options }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on("error", reject)
      .end();
  });
}

test("the server gives the page, the named file and its labels, and nothing else", async (t) => {
  const folder = folderWith({ "模型.tra": "2 2\n0 1 1\n1 0 1\n", "模型.lab": '0="init"\n0: 0\n', "other.csv": "1" });
  const { address, stop } = await serving([join(folder, "模型.tra")]);
  t.after(stop);
  const [, key] = /^http:\/\/127\.0\.0\.1:\d+\/#open=([\w-]{36})&lab$/.exec(address);

  const page = await fetch(address);
  assert.match(await page.text(), /studio\.js/);
  assert.match(
    page.headers.get("content-security-policy"),
    /^default-src 'none'; script-src 'self' 'wasm-unsafe-eval';/,
  );
  const file = await fetch(new URL(`file/${key}`, address));
  assert.equal(await file.text(), "2 2\n0 1 1\n1 0 1\n");
  assert.equal(decodeURIComponent(file.headers.get("file-name")), "模型.tra");
  assert.equal(await statusOf(address, `/file/${key}/lab`), 200);

  for (const path of [
    "/file/",
    "/other.csv",
    `/file/${key}/../other.csv`,
    "/../cli.cjs",
    "/%2e%2e/cli.cjs",
    "//",
    "/%",
  ])
    assert.equal(await statusOf(address, path), 404, path);
  assert.equal(await statusOf(address, "/", { method: "POST" }), 405);
  assert.equal(await statusOf(address, "/", { headers: { host: "localhost.example" } }), 403);

  const taken = ergodic(["studio", "--no-open", "--port", new URL(address).port], { timeout: 20_000 });
  assert.equal(taken.status, 2);
  assert.match(taken.stderr, /cannot be used.*--port/);
});

test("a missing file and a bad port are refused before anything is served", () => {
  for (const [args, message] of [
    [["missing.csv"], /missing\.csv: There is no such file/],
    [["--port", "70000"], /--port/],
  ]) {
    const { status, stderr } = ergodic(["studio", "--no-open", ...args], { timeout: 20_000 });
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test("the static files carry the notices of what they bundle", () => {
  const notices = readFileSync(join(ROOT, "dist/studio/licences.txt"), "utf8");
  for (const name of ["preact", "@observablehq/plot", "temml", "papaparse"])
    assert.match(notices, new RegExp(`^${name} \\d`, "m"));
  assert.match(notices, /Graphviz is under/);
});

test("worked steps in Chinese have the same formulas, and no English", () => {
  const ruin = exactChain([
    [1, 0, 0, 0],
    [0.5, 0, 0.5, 0],
    [0, 0.5, 0, 0.5],
    [0, 0, 0, 1],
  ]);
  for (const target of [undefined, { to: 3 }, { to: [0, 3] }]) {
    const [english, chinese] = ["en", "zh"].map((language) => explain(ruin, target, language));
    assert.deepEqual(
      chinese.map(({ lines }) => lines),
      english.map(({ lines }) => lines),
    );
    for (const { text } of chinese) assert.doesNotMatch(text, /[a-z]{2}/i);
  }
  assertRefuses(() => explain(ruin, undefined, "fr"), "bad-option", /en/);
});
