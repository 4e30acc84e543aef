import assert from "node:assert/strict";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import { copiedLink, drop, press, settled, textOf, workbench } from "./browser.js";

const { at } = await workbench();
const LOG = "who,when,where\nann,01/02/2024,<b>home\nann,02/01/2024,cart\nbob,01/01/2024,cart\nbob,03/03/2024,paid\n";
const rowsOf = async (page) => (await page.locator("#moves tbody tr").allInnerTexts()).map((row) => row.split("\t"));

test("a dropped log is counted once its columns and dates are settled, and its link holds the counts alone", async () => {
  let link;
  await at("", async (page) => {
    await press(page, "Event logs");
    assert.match(await textOf(page, "#markov"), /✗ alike in all segments/);
    await drop(page, { "visits.csv": LOG });
    for (const [label, column] of Object.entries({ Id: "who", Time: "when", State: "where" }))
      await page.getByLabel(label, { exact: true }).selectOption(column);
    await page.locator(".wanted").getByLabel("Dates").selectOption("month-first");
    await settled(page);
    assert.deepEqual(await rowsOf(page), [
      ["<b>home → cart", "1", "1", "0.025 to 1"],
      ["cart → paid", "1", "1", "0.025 to 1"],
    ]);
    link = await copiedLink(page);
    await press(page, "Explore as a chain");
    await page.getByRole("heading", { name: "fitted.json" }).waitFor();
  });
  assert.doesNotMatch(String(inflateSync(Buffer.from(link.split("model=")[1], "base64url"))), /ann|bob/);
  await at(link, async (page) => assert.equal((await rowsOf(page)).length, 2));
});
