import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { workbook } from "../files.js";
import { ergodicJson, folderWith, ROOT, serving, uniforms } from "../support.js";
import { copiedLink, drop, linkTo, longRun, now, press, settled, textOf, type, visit, workbench } from "./browser.js";

const { browser, at } = await workbench();
const WEATHER = ["0.4634", "0.3171", "0.2195"];

/** Made by the first version. It must open in every later one. */
const FIRST_LINK =
  "#v=1&page=chain&model=eJwdy00KwyAUAOG7zPqRxNKVVxEXYp6t4E-ItpvSu5dmM4sP5sOYYerAOnpD6Cnhhail_NFhEDa8OMx6Q656L8xcFcueRzx1KsIe6pHbA7stdyGdvWLbqxRhdqwRWriWGuIzN13iePP9AXmPJk4";

test("a shared link opens the same model for someone else", async () => {
  let fragment;
  await at(
    "",
    async (page) => {
      await press(page, "Gambler's ruin");
      await type(page, "From 2 to 3", "0.6");
      await press(page, "Copy link");
      await page.getByText("The link is copied").waitFor();
      fragment = new URL(await page.evaluate(() => navigator.clipboard.readText())).hash;
    },
    { permissions: ["clipboard-read", "clipboard-write"] },
  );
  await at(fragment, async (page) => {
    assert.deepEqual(await longRun(page), ["0.6000", "0.0000", "0.0000", "0.0000", "0.4000"]);
    await page.goto(new URL(FIRST_LINK, page.url()).href);
    await page.getByRole("heading", { name: "machine.csv" }).waitFor();
    await settled(page);
    assert.deepEqual(await longRun(page), ["0.6250", "0.3750"]);
  });
});

test("a damaged link gives a message and the default model", async () => {
  const links = [
    [FIRST_LINK.slice(0, -9), /damaged/],
    [linkTo({ states: ["a", "b"], cells: [["1"]] }), /damaged/],
    [linkTo(null), /damaged/],
    [FIRST_LINK.replace("v=1", "v=2"), /newer version/],
  ];
  for (const [fragment, message] of links) {
    await at(fragment, async (page) => {
      assert.match(await textOf(page, ".notice"), message);
      assert.deepEqual(await longRun(page), WEATHER);
    });
  }
});

test("a dropped file is read with its notes, and what would need a flag is offered", () =>
  at("", async (page) => {
    await drop(page, { "counts.csv.gz": gzipSync(",a,b\na,6,2\nb,3,3\n") });
    assert.match(await textOf(page, "#opening"), /sum to 8, not 1/);
    assert.deepEqual(await longRun(page), WEATHER);
    await press(page, "Divide each row by its sum");
    assert.match(await textOf(page, "#opening"), /Divided the moves/);
    assert.deepEqual(await longRun(page), ["0.6667", "0.3333"]);

    await drop(page, { "old.csv": Buffer.from("from,to\ncafé,bar\nBar,café\n", "latin1") });
    await type(page, "Encoding", "windows-1252");
    await press(page, "Read again");
    await press(page, "Merge them");
    assert.match((await page.locator(".shares button").allTextContents()).join(), /^café,[bB]ar$/);

    await drop(page, { "rates.csv": "from,to,rate\nup,down,1\ndown,up,9\n" });
    assert.deepEqual(await longRun(page), ["0.9000", "0.1000"]);
    assert.match(await textOf(page, "#verdict"), /continuous-time/);
    assert.equal(await page.getByRole("slider", { name: "Time" }).count(), 1);
  }));

test("each binary format opens as the command reads it", () =>
  at("", async (page) => {
    await drop(page, {
      "book.xlsx": workbook({
        old: [
          [0, 1],
          [1, 0],
        ],
        new: [
          [0.9, 0.1],
          [0.4, 0.6],
        ],
      }),
    });
    await type(page, "Sheet", "new");
    await press(page, "Read again");
    assert.deepEqual(await longRun(page), ["0.8000", "0.2000"]);
    for (const name of ["rows.npy", "csr.npz", "zstd.parquet"]) {
      const path = join(ROOT, "test/fixtures/files", name);
      await drop(page, { [name]: readFileSync(path) });
      assert.equal(await textOf(page, "h1"), name);
      const { distribution } = ergodicJson([
        "limit",
        path,
        "--from",
        await page.locator(".shares button").first().innerText(),
      ]);
      assert.deepEqual(
        await longRun(page),
        distribution.map((share) => share.toFixed(4)),
      );
    }
  }));

test("a large chain shows a heat map and its top states, and stale work is dropped", () => {
  const random = uniforms(1);
  // On an undirected graph the long run follows the degrees: the hub has 1,999 of 2 · 3,998 ends.
  const edges = Array.from({ length: 1999 }, (_, at) => [
    ["hub", `s${at}`],
    [`s${at}`, `s${Math.floor(random() * 1999)}`],
  ]).flat();
  const table = `from,to\n${edges.map(([a, b]) => `${a},${b}\n${b},${a}\n`).join("")}`;
  return at("", async (page) => {
    await drop(page, { "star.csv": table });
    assert.match(await textOf(page, "#stage"), /Heat map.*top states/s);
    assert.equal((await longRun(page))[0], "0.2500");
    await press(page, "Step");
    assert.equal((await now(page))[0], "0.0000");
    await press(page, "Copy link");
    await page.locator(".notice", { hasText: "too large for a link" }).waitFor();

    // Watched from within the page, as the driver's events for a busy worker come late or never.
    await page.evaluate(() => {
      const { postMessage, terminate } = Worker.prototype;
      Worker.prototype.postMessage = function (request) {
        if (request.input?.steps === 63) globalThis.slow = this;
        postMessage.call(this, request);
      };
      Worker.prototype.terminate = function () {
        this.isEnded = true;
        terminate.call(this);
      };
    });
    await page.getByRole("slider", { name: "Steps" }).scrollIntoViewIfNeeded();
    await page.getByRole("slider", { name: "Steps" }).fill("63");
    await page.waitForFunction(() => globalThis.slow && !globalThis.slow.isEnded);
    await press(page, "Weather");
    await page.waitForFunction(() => globalThis.slow.isEnded);
    assert.deepEqual(await longRun(page), WEATHER);
  });
});

test("a chain too large for the editor still fits a link, if it is sparse", async () => {
  const ring = Array.from({ length: 50 }, (_, at) => `s${at},s${(at + 1) % 50}\n`).join("");
  let fragment;
  await at("", async (page) => {
    await drop(page, { "ring.csv": `from,to\n${ring}` });
    await page.getByLabel("Target").fill("s7");
    await page.keyboard.press("Enter");
    fragment = await copiedLink(page);
  });
  await at(fragment, async (page) =>
    assert.match(await textOf(page, ".bench"), /period 50.*reaching s7 takes 7 steps/s),
  );
});

test("the static files work in a folder of any host", async (t) => {
  const host = createServer(({ url }, response) => {
    const name = /^\/course\/chains\/([\w.]*)$/.exec(url)?.[1];
    if (name === undefined) return response.writeHead(404).end();
    if (name.endsWith(".svg")) response.setHeader("Content-Type", "image/svg+xml");
    response.end(readFileSync(join(ROOT, "dist/studio", name || "index.html")));
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  t.after(() => host.close());
  await visit(browser, `http://127.0.0.1:${host.address().port}/course/chains/`, async (page) => {
    assert.deepEqual(await longRun(page), WEATHER);
  });
});

test("the command opens the named file, with its labels", async (t) => {
  const folder = folderWith({
    "coin.tra": "3 4\n0 0 0.75\n0 1 0.25\n1 2 1\n2 2 1\n",
    "coin.lab": '0="init" 1="done"\n0: 0\n2: 1\n',
  });
  const { address, stop } = await serving([join(folder, "coin.tra")]);
  t.after(stop);
  await visit(browser, address, async (page) => {
    await page.getByRole("heading", { name: "coin.tra" }).waitFor();
    await page.locator("#hitting select").selectOption({ label: "done" });
    await settled(page);
    assert.match(await textOf(page, ".arrival"), /reaching done takes 5 steps/);
  });
});

test("the static files work from a folder, with no server and no network", () =>
  visit(
    browser,
    pathToFileURL(join(ROOT, "dist/studio/index.html")).href + FIRST_LINK,
    async (page) => {
      assert.deepEqual(await longRun(page), ["0.6250", "0.3750"]);
    },
    { offline: true },
  ));
