import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { drop, press, settled, textOf, type, workbench } from "./browser.js";

const { at } = await workbench();

async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => axe.run());
  assert.deepEqual(
    violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 200)} ${failureSummary}`),
    ),
    [],
  );
}

const VERDICTS = {
  Weather: /irreducible and aperiodic/,
  Market: /irreducible and aperiodic/,
  "Slow three-cycle": /aperiodic.*doubly stochastic/s,
  Bottleneck: /aperiodic.*is reversible/s,
  Periodic: /with period 2/,
  "Doubly stochastic": /uniform distribution is the stationary one/,
  Absorbing: /ends in one of the states graduated and left/,
  "Gambler's ruin": /is absorbing.*reaching rich is 0\.307692/s,
  Reducible: /2 closed classes/,
  "Machine repair": /irreducible/,
  "Credit ratings": /ends in D/,
  PageRank: /irreducible/,
};

test("every example says what it should, and draws every figure", () =>
  at(
    "",
    async (page) => {
      for (const [name, verdict] of Object.entries(VERDICTS)) {
        await press(page, name);
        assert.match(await textOf(page, ".bench"), verdict);
        assert.equal(await page.locator(".card:has(svg[role=img])").count(), 8, name);
        assert.deepEqual(await page.locator(".fault").allTextContents(), [], name);
      }
      await assertAccessible(page);
    },
    { viewport: { width: 1400, height: 3000 } },
  ));

test("the lecture on mixing goes as its how-to says", () =>
  at(
    "",
    async (page) => {
      const mixesIn = async (steps) =>
        assert.match(await textOf(page, "#distance"), new RegExp(`mixing time ${steps}\\b`));
      await press(page, "Slow three-cycle");
      await mixesIn(11);
      await press(page, "Periodic");
      await page.getByLabel("Forgetting factor").first().fill("0.9");
      await settled(page);
      await mixesIn(7);
      await press(page, "Bottleneck");
      await mixesIn(34);
      await type(page, "From C to X", "1");
      await type(page, "From X to C", "1");
      await mixesIn(6);
    },
    { viewport: { width: 1400, height: 1500 } },
  ));

test("in Chinese, in the dark and on a phone, it is accessible and no wider than the screen", () =>
  at(
    "",
    async (page) => {
      await press(page, "可约链");
      assert.match(await textOf(page, "#verdict"), /有 2 个闭类/);
      assert.match(await textOf(page, "#worked"), /验算/);
      assert.deepEqual((await textOf(page, "main")).replace("PageRank", "").match(/[a-z]{3,}/g), null);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      await assertAccessible(page);
      await press(page, "English");
      assert.match(await textOf(page, "#verdict"), /2 closed classes/);
      assert.equal(await page.getByLabel("Name of state 1").inputValue(), "start");
    },
    { viewport: { width: 360, height: 6000 }, locale: "zh-CN", colorScheme: "dark" },
  ));

test("faults and offers are accessible too", () =>
  at("", async (page) => {
    await type(page, "From sunny to sunny", "70");
    await type(page, "From rainy to sunny", "x");
    await drop(page, { "counts.csv": "6,2\n3,3\n" });
    await assertAccessible(page);
  }));
