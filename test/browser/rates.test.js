import assert from "node:assert/strict";
import { test } from "node:test";
import { copiedLink, now, press, settled, textOf, type, workbench } from "./browser.js";

const { at } = await workbench();

test("the time slider shows exp(Qt), and each page keeps its own model", () =>
  at(
    "",
    async (page) => {
      await press(page, "Rates");
      for (const name of ["Heart transplant", "Barber shop", "Fast and slow", "Two pumps"]) {
        await press(page, name);
        assert.equal(await page.locator(".card:has(svg[role=img])").count(), 6, name);
        assert.deepEqual(await page.locator(".fault").allTextContents(), [], name);
      }
      await page.getByLabel("Span").selectOption("10");
      await page.getByRole("slider", { name: "Time" }).fill("15");
      await settled(page);
      // At time 1.5, by 80-digit arithmetic.
      assert.deepEqual(await now(page), ["0.9099", "0.0864", "0.0037"]);
      assert.match(await textOf(page, "#arrival"), /by time 79\.84/);

      await type(page, "From both to one", "0.4");
      await press(page, "Markov chains");
      assert.match(await textOf(page, "h1"), /Weather/);
      await press(page, "Rates");
      assert.match(await copiedLink(page), /page=rates/);
      await page.reload();
      await settled(page);
      assert.equal(await page.getByLabel("From both to one").inputValue(), "0.4");
      assert.equal(await page.getByLabel("Span").inputValue(), "10");
    },
    { viewport: { width: 1400, height: 2400 } },
  ));
