import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { deflateSync } from "node:zlib";
import { chromium } from "playwright-core";
import { serving } from "../support.js";

/** The Chromium on the PATH, or the one that CHROMIUM names. */
export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "Put chromium on the PATH, or name a Chrome in CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Uses the page at `address` as a new visitor, and fails on any console error or request to another place. */
export async function visit(browser, address, use, settings = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, locale: "en-GB", ...settings });
  const page = await context.newPage();
  const faults = [];
  const home = new URL(".", address).href;
  page.setDefaultTimeout(20_000);
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  context.on("request", (request) => {
    if (!request.url().startsWith(home) && !request.url().startsWith("blob:"))
      faults.push(`asked for ${request.url()}`);
  });
  try {
    await page.goto(address);
    await settled(page);
    await use(page);
  } finally {
    await context.close();
    assert.deepEqual(faults, []);
  }
}

/** Waits until nothing has been at work for a few frames. */
export function settled(page) {
  return page.evaluate(async () => {
    for (let quiet = 0, start = performance.now(); quiet < 5; ) {
      if (performance.now() - start > 120_000) throw new Error("The page never settled.");
      await new Promise(requestAnimationFrame);
      quiet =
        document.querySelector(
          "#stage svg, #regimes svg, #hidden-settings .fault, #reading .fault, .hall svg, main canvas, #opened-draws, #regions .fault",
        ) && !document.querySelector("[aria-busy=true]")
          ? quiet + 1
          : 0;
    }
  });
}

/** Drops files, given as `{ name: bytes or text }`, on the page. */
export async function drop(page, files) {
  const encoded = Object.entries(files).map(([name, content]) => [name, Buffer.from(content).toString("base64")]);
  await page.evaluate((encoded) => {
    const dataTransfer = new DataTransfer();
    for (const [name, data] of encoded)
      dataTransfer.items.add(new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  }, encoded);
  await settled(page);
}

/** A link's fragment, made as the manual says and not by the page's code. */
export function linkTo(model) {
  return `#v=1&page=chain&model=${deflateSync(JSON.stringify(model)).toString("base64url")}`;
}

/** A column of the table under the diagram, counted from the right. */
const column = (place) => (page) => page.locator(`.shares tbody td:nth-last-child(${place})`).allTextContents();
export const [longRun, visits, now] = [1, 2, 3].map(column);

/** Clicks a button by its name, and waits for what follows. */
export async function press(page, name) {
  await page.getByRole("button", { name, exact: true }).click();
  await settled(page);
}

export async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).first().fill(text);
  await settled(page);
}

export const textOf = (page, selector) => page.locator(selector).innerText();

/** A browser and a server for the tests of one file. The result visits a fragment. */
export async function workbench() {
  const [browser, { address, stop }] = await Promise.all([launch(), serving()]);
  after(() => Promise.all([browser.close(), stop()]));
  return { browser, at: (fragment, use, settings) => visit(browser, address + fragment, use, settings) };
}

/** The fragment for the model as it stands. Left alone, the address follows only after a pause. */
export async function copiedLink(page) {
  await press(page, "Copy link");
  await page.getByText("The link is").waitFor();
  return new URL(page.url()).hash;
}
