import assert from "node:assert/strict";
import { test } from "node:test";
import { copiedLink, drop, press, settled, textOf, workbench } from "./browser.js";

const { at } = await workbench();

async function choose(page, label, value) {
  await page.getByLabel(label).selectOption(value);
  await settled(page);
}

test("the page fits the earthquakes, shows a textbook trellis, and takes a user's table", () =>
  at("", async (page) => {
    await press(page, "Hidden states");
    await page.getByText("-328.527").waitFor();
    assert.match(await textOf(page, "#segments"), /1900\s+1904\s+5/);
    await choose(page, "Hidden states", "2");
    await page.getByText("-341.879").waitFor();

    await press(page, "Three boxes");
    await page.locator("#trellis").getByText(Math.log(0.0147).toFixed(2)).waitFor();

    const rows = Array.from({ length: 40 }, (_, day) => `${day};${(day < 25 ? 10 : 50) + ((day * 7) % 5)},5`);
    await drop(page, { "load.csv": ["day;<b>load</b>", ...rows].join("\n") });
    await page.getByText(/"day" counts up the rows/).waitFor();
    await choose(page, "Step names", "day");
    await page.locator("#regimes").getByText("<b>load</b>").waitFor();
    assert.match(await textOf(page, "#segments"), /0\s+24\s+25\s+1\s+25\s+39\s+15/);

    await copiedLink(page);
    await page.reload();
    await page.locator("#regimes").getByText("<b>load</b>").waitFor();
  }));
