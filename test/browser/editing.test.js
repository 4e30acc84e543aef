import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { linkTo, longRun, now, press, settled, textOf, type, visits, workbench } from "./browser.js";

const { at } = await workbench();
const fixed = (...shares) => shares.map((share) => share.toFixed(4));
const WEATHER = fixed(19 / 41, 13 / 41, 9 / 41);
/** With moves a and b, the long run is (b, a) / (a + b). */
const SWITCH = {
  states: ["on", "off"],
  cells: [
    ["0.9", "0.1"],
    ["0.4", "0.6"],
  ],
  to: 1,
};
const TALL = { viewport: { width: 1400, height: 3000 } };

async function paste(page, label, text) {
  await page.getByLabel(label, { exact: true }).evaluate((field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

/** Waits for what passes through the worker more than once. */
const shows = (page, text) => page.locator(".shares", { hasText: text }).waitFor();

test("an edit is normalised and solved, and can be undone", () =>
  at(linkTo(SWITCH), async (page) => {
    assert.deepEqual(await longRun(page), fixed(0.8, 0.2));
    await type(page, "From on to off", "9/10");
    assert.deepEqual(await page.locator(".matrix small").allTextContents(), ["0.5", "0.5"]);
    assert.deepEqual(await longRun(page), fixed(4 / 9, 5 / 9));
    assert.match(await textOf(page, ".arrival"), /reaching off takes 2 steps/);
    await page.keyboard.press("Control+z");
    await settled(page);
    assert.deepEqual(await longRun(page), fixed(0.8, 0.2));
    await press(page, "Redo");
    assert.deepEqual(await longRun(page), fixed(4 / 9, 5 / 9));
    await page.getByRole("slider", { name: "Forgetting factor" }).first().fill("0.5");
    await settled(page);
    assert.deepEqual(await longRun(page), fixed(9 / 19, 10 / 19));
  }));

test("a half-typed cell, a row of zeros and a repeated name are marked, and the last good result stays", () =>
  at(linkTo(SWITCH), async (page) => {
    for (const [label, text, message, marked] of [
      ["From on to off", "1/", /Row on: This is not a number/, 1],
      ["From on to off", "-1", /negative/, 1],
      ["Name of state 2", "on", /Another state has this name/, 1],
    ]) {
      await type(page, label, text);
      assert.match(await textOf(page, "#editor-fault"), message);
      assert.equal(await page.locator("[aria-invalid=true]").count(), marked);
      assert.deepEqual(await longRun(page), fixed(0.8, 0.2));
      await press(page, "Undo");
    }
    await type(page, "From on to on", "0");
    await type(page, "From on to off", "");
    assert.match(await textOf(page, "#editor-fault"), /all zeros/);
    assert.equal(await page.locator("[aria-invalid=true]").count(), 2);
    assert.deepEqual(await longRun(page), fixed(2 / 7, 5 / 7));
  }));

test("states are added, renamed and removed, and the arrow keys move between cells", () =>
  at(linkTo(SWITCH), async (page) => {
    await press(page, "Add a state");
    assert.match(await textOf(page, "#verdict"), /3 states is reducible/);
    await page.getByLabel("Name of state 3").focus();
    await page.keyboard.type("idle");
    for (const key of ["ArrowRight", "ArrowUp"]) await page.keyboard.press(key);
    assert.equal(await page.locator(":focus").getAttribute("aria-label"), "From off to on");
    await press(page, "Remove off");
    assert.deepEqual(await page.locator(".node text").allTextContents(), ["on", "idle"]);
    assert.deepEqual(await longRun(page), fixed(1, 0));
  }));

test("a pasted block fills cells, and a pasted table replaces the chain", () =>
  at(linkTo(SWITCH), async (page) => {
    await paste(page, "From off to on", "0,3\t0,7\r\n");
    await shows(page, "0.7500");
    await paste(page, "From on to on", "1\t3\n1\t1\n");
    await shows(page, "0.4000");
    assert.deepEqual(await page.locator(".shares button").allTextContents(), ["on", "off"]);
    await paste(page, "From on to off", "\ta\tb\tc\na\t0\t1\t0\nb\t0\t0\t1\nc\t1\t0\t0\n");
    await shows(page, "0.3333");
    assert.match(await textOf(page, "#verdict"), /period 3/);
  }));

test("step, play, pause and reset move the distribution and the walker", () =>
  at("", async (page) => {
    assert.deepEqual(await longRun(page), WEATHER);
    await press(page, "Step");
    await press(page, "Step");
    assert.deepEqual(await now(page), fixed(0.57, 0.27, 0.16));
    assert.ok((await page.locator(".flow").count()) > 0);
    await page.getByLabel("Speed").selectOption("1000");
    await page.getByRole("button", { name: "Play" }).click();
    await shows(page, /step [2-9],\d{3}/);
    await press(page, "Pause");
    assert.deepEqual(await now(page), WEATHER);
    for (const [state, share] of (await visits(page)).entries()) assert.ok(Math.abs(share - WEATHER[state]) < 0.06);
    await press(page, "Reset");
    assert.deepEqual(await now(page), fixed(1, 0, 0));
    await page.locator(".node[data-state='1']").click();
    await settled(page);
    assert.match(await textOf(page, ".arrival"), /cloudy takes 4\.61538 steps/);
  }));

test("Tab reaches the player and the states", () =>
  at(linkTo(SWITCH), async (page) => {
    for (const name of ["Step", "Make on the target"]) {
      for (let presses = 0; (await page.evaluate(() => document.activeElement.title)) !== name; presses++) {
        assert.ok(presses < 60, `${name} is out of reach`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
      await settled(page);
    }
    assert.deepEqual(await now(page), fixed(0.9, 0.1));
    assert.match(await textOf(page, ".arrival"), /reaching on takes 0 steps/);
  }));

test("nothing travels for a reader who asks for less motion", () =>
  at(
    "",
    async (page) => {
      await press(page, "Step");
      assert.deepEqual(await now(page), fixed(0.7, 0.2, 0.1));
      assert.equal(await page.locator(".flow").count(), 0);
    },
    { reducedMotion: "reduce" },
  ));

test("the figures and the worked steps hold the known values, and exports hold the model", () =>
  at(
    linkTo(SWITCH),
    async (page) => {
      const described = (id) => page.locator(`#${id} svg[role=img]`).getAttribute("aria-label");
      assert.match(await described("eigenvalues"), /spectral gap 0\.5; 1; 0\.5/);
      assert.match(await described("power"), /on → on: 0\.85/);
      assert.match(await described("hitting"), /on: 10; off: 0/);
      assert.match(await described("distance"), /0\.2 → 4\.88e-5/);
      assert.match(await described("forgetting"), /on 0\.5 → 0\.8/);
      assert.match(await described("gap"), /1 → 0\.5/);
      assert.ok((await page.locator("#worked mfrac").allTextContents()).includes("45"));

      const saved = async (name) => {
        const [download] = await Promise.all([page.waitForEvent("download"), press(page, `Save as ${name}`)]);
        return readFileSync(await download.path(), "latin1");
      };
      assert.equal(await saved("CSV: Transition matrix"), "from/to,on,off\non,0.9,0.1\noff,0.4,0.6\n");
      assert.match(await saved("JSON: Transition matrix"), /"ergodic\/1".*"9\/10"/s);
      assert.match(await saved("CSV: long run"), /^state,long run\non,0\.(8|79999)/);
      assert.match(await saved("SVG: State diagram"), /^<svg xmlns.*data-from="0" data-to="1"/s);
      for (const figure of ["State diagram", "Eigenvalues"])
        assert.match(await saved(`PNG: ${figure}`), /^\x89PNG.{5000}/s);
    },
    TALL,
  ));

test("labels stay text everywhere", () => {
  const states = ['<img src=x onerror="console.error(1)">', 'a"]; b \\x{$'];
  return at(
    linkTo({ ...SWITCH, states, name: "<img src=y>" }),
    async (page) => {
      assert.deepEqual(await page.locator(".shares button").allTextContents(), states);
      assert.deepEqual(await page.locator(".node title").allTextContents(), states);
      assert.match(await page.locator("#worked math").first().textContent(), /<img\ssrc=x/);
      assert.equal(await page.locator("main img, .temml-error").count(), 0);
    },
    TALL,
  );
});
