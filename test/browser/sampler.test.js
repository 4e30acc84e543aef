import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { ROOT } from "../support.js";
import { drop, press, settled, textOf, workbench } from "./browser.js";

const { at } = await workbench();
const link = deflateSync(JSON.stringify({ target: "modes", stepSize: 0.5 })).toString("base64url");

test("short steps stay in their modes, longer ones cross, and dropped draws are diagnosed", () =>
  at(`#v=1&page=sampler&model=${link}`, async (page) => {
    const figure = async (name) => Number.parseFloat(await textOf(page, `dt:has-text("${name}") + dd`));
    assert.match(await textOf(page, "#mixing-verdict"), /have not mixed/);
    assert.ok((await figure("R-hat")) > 1.5);
    await page.locator("#trace svg[role=img], #histogram svg[role=img], #ranks svg[role=img]").nth(2).waitFor();

    await page.getByRole("slider", { name: "Step size" }).fill("0.7");
    await settled(page);
    assert.ok((await figure("R-hat")) < 1.3 && (await figure("Steps that moved")) < 10);
    await press(page, "Reset");
    await press(page, "Step");
    assert.match(await textOf(page, "#walking"), /after 1 step/);

    await drop(page, { "draws.csv": readFileSync(join(ROOT, "examples/draws.csv")) });
    assert.match(await textOf(page, "#opened-draws"), /No sign of poor mixing in 4 chains of 300 draws/);
  }));
