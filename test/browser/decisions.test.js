import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { drop, press, settled, textOf, workbench } from "./browser.js";

const { at } = await workbench();
const link = (world) => `#v=1&page=decisions&model=${deflateSync(JSON.stringify(world)).toString("base64url")}`;

test("a painted world is solved, swept and learnt", () =>
  at(link({ rows: ["S.G", "..."], discount: 0.5 }), async (page) => {
    assert.match(await textOf(page, "#finding"), /worth 0\.5,/);
    await press(page, "Row 1, column 2: Floor, 1, right");
    assert.match(await textOf(page, "#finding"), /worth 0\.125,/);

    await press(page, "Value iteration");
    for (let sweep = 0; sweep < 3; sweep++) await press(page, "Step");
    assert.match(await textOf(page, "#finding"), /After 3 sweeps the start is worth 0\./);
    await press(page, "Step");
    assert.match(await textOf(page, "#finding"), /After 4 sweeps the start is worth 0\.125\./);

    await press(page, "A learner");
    await page.getByLabel("Speed").selectOption("20000");
    await page.getByRole("button", { name: "Play" }).click();
    await page.getByText(/truly earn 0\.125/).waitFor();
    await press(page, "Pause");

    await drop(page, { "machine.csv": readFileSync(new URL("../../examples/machine.csv", import.meta.url)) });
    await settled(page);
    assert.match(await textOf(page, "#opened"), /least expected total cost[\s\S]*broken\s+replace/);
  }));
