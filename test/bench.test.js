import assert from "node:assert/strict";
import { test } from "node:test";
import { allRows, isCommand, namesIn, publicNames } from "../bench/cases.js";

const rows = await allRows();
const [names, timed] = [await publicNames(), namesIn(rows)];

test("every public function and every command has a case in the benchmark", () => {
  assert.ok(names.includes("hmm.fit") && names.includes("ergodic hmm fit"));
  const missing = names.filter((name) => !timed.has(name));
  assert.deepEqual(missing, []);
});

test("every case names something public, and says how to run it", () => {
  assert.deepEqual(
    [...timed].filter((name) => !names.includes(name)),
    [],
  );
  for (const row of rows) {
    assert.ok(row.size > 0 && typeof row.make === "function", `${row.title} has a size and a shape`);
    assert.equal(typeof row.run, isCommand(row) ? "undefined" : "function", row.title);
  }
});
