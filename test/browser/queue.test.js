import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { ROOT } from "../support.js";
import { drop, press, settled, textOf, workbench } from "./browser.js";

const { at } = await workbench();
const link = deflateSync(JSON.stringify({ example: "calls", servers: 14 })).toString("base64url");

test("the run nears the theory, too few servers are told, and a dropped table is staffed", () =>
  at(`#v=1&page=queue&model=${link}`, async (page) => {
    const [soFar, longRun] = await page.locator("tr:has-text('Have to wait') td").allTextContents();
    assert.equal(longRun, "0.174");
    assert.ok(Math.abs(soFar - longRun) < 0.04);
    await page.locator(".of-queue svg[role=img]").nth(2).waitFor();

    await page.getByRole("slider", { name: "Servers" }).fill("9");
    await settled(page);
    assert.match(await textOf(page, "#queue-theory"), /load is 1\.11.*at least 11 servers/);
    await press(page, "Reset");
    assert.match(await textOf(page, "#live-queue"), /0 waiting, 0 of 9 servers busy/);

    await drop(page, { "calls.csv": readFileSync(join(ROOT, "examples/calls-by-half-hour.csv")) });
    assert.match(await textOf(page, "#queue-roster"), /Most servers\s+18/);
  }));
