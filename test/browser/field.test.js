import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support.js";
import { drop, settled, textOf, workbench } from "./browser.js";

const { at } = await workbench();

test("smoothness recovers the shapes, and a dropped image is segmented", () =>
  at("#page=field", async (page) => {
    const right = async () => Number(/pixels right\s+([\d.]+)%/.exec(await textOf(page, "#field-result"))[1]);
    assert.ok((await right()) > 98);
    const slide = (value) =>
      page
        .getByRole("slider", { name: "Smoothness" })
        .fill(value)
        .then(() => settled(page));
    await slide("0");
    assert.ok((await right()) < 60);
    await slide("2");
    await drop(page, { "shapes.png": readFileSync(join(ROOT, "examples/shapes.png")) });
    assert.equal(await page.locator("#regions canvas").getAttribute("width"), "160");
    assert.equal(await page.locator("#field-result li").count(), 4);
    await drop(page, { "notes.png": "no picture" });
    assert.match(await textOf(page, "#regions"), /damaged/);
  }));
