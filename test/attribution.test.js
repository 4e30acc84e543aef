import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { attribute, journeysOf } from "ergodic/attribution";
import { readJourneys } from "ergodic/io";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, seeded, uniforms } from "./support.js";

const sum = (values) => values.reduce((a, b) => a + b, 0);
const read = (text, options) => readJourneys({ name: "in.csv", bytes: new TextEncoder().encode(text) }, options);
const figures = ({ states, total, removalEffect, conversions, lastTouch, value, intervals }) => ({
  ...{ names: states.names, total, removalEffect, conversions, lastTouch, value, upper: intervals.upper },
});

/** The mean `reward` from the start when reaching `removed` ends the journey, by plain iteration. */
function meanReward(journeys, order, reward, removed) {
  const states = new Map();
  const stateOf = (path, length) => {
    const key = path.slice(Math.max(0, length - order), length).join(">");
    if (!states.has(key)) states.set(key, { total: 0, reward: 0, next: [], mean: 0 });
    return states.get(key);
  };
  for (const journey of journeys) {
    const { path, conversions, losses } = journey;
    for (let at = 0; at <= path.length && conversions + losses > 0; at++) {
      const state = stateOf(path, at);
      state.total += conversions + losses;
      if (at === path.length) state.reward += journey[reward];
      else if (path[at] !== removed) state.next.push([stateOf(path, at + 1), conversions + losses]);
    }
  }
  for (let changed = true; changed; ) {
    changed = false;
    for (const state of states.values()) {
      const mean = (state.reward + sum(state.next.map(([next, count]) => count * next.mean))) / state.total;
      changed ||= mean > state.mean;
      state.mean = mean;
    }
  }
  return states.get("").mean;
}

const effectOf = (journeys, order, reward, channel) =>
  1 - meanReward(journeys, order, reward, channel) / meanReward(journeys, order, reward);

const someJourneys = fc
  .array(
    fc.record({
      path: fc.array(fc.constantFrom(..."aabcd"), { minLength: 1, maxLength: 6 }),
      conversions: fc.nat(3),
      losses: fc.nat(20),
      each: fc.nat(2),
    }),
    { minLength: 1, maxLength: 12 },
  )
  .map((all) => all.map(({ each, ...journey }) => ({ ...journey, value: each * journey.conversions })))
  .filter((all) => all.some(({ value }) => value > 0));

test("removal effects of any order are those of removing each channel in turn, by either method", () => {
  const check = (journeys, order, method) => {
    const result = attribute(journeys, { order, method });
    const expected = (reward) => result.states.names.map((channel) => effectOf(journeys, order, reward, channel));
    assertClose(result.removalEffect, expected("conversions"), result.errorBound, 1e-13);
    assertClose(result.value.removalEffect, expected("value"), result.errorBound, 1e-13);
    assertClose(result.conversionProbability, meanReward(journeys, order, "conversions"));
    assert.ok(result.errorBound < 1e-8);
    for (const rule of ["firstTouch", "lastTouch", "linearTouch"]) {
      assertClose([sum(result[rule]), sum(result.value[rule])], [sum(result.conversions), sum(result.value.markov)]);
    }
  };
  const methods = fc.constantFrom(undefined, "iterate");
  fc.assert(fc.property(someJourneys, fc.integer({ min: 1, max: 7 }), methods, check), seeded(150));
});

test("a small case by hand", () => {
  const result = attribute([
    { path: "a > b > c", conversions: 1, value: 6 },
    { path: "a", losses: 1 },
    { path: "b > c", losses: 1 },
    { path: "d", losses: 0 },
  ]);
  assertClose(result, {
    conversionProbability: 1 / 3,
    removalEffect: [0.5, 1, 1, 0],
    conversions: [0.2, 0.4, 0.4, 0],
    firstTouch: [1, 0, 0, 0],
    lastTouch: [0, 0, 1, 0],
    linearTouch: [1 / 3, 1 / 3, 1 / 3, 0],
    value: { markov: [1.2, 2.4, 2.4, 0], linearTouch: [2, 2, 2, 0] },
  });
  const { lower, upper } = result.intervals;
  for (let at = 0; at < 4; at++) assert.ok(upper.removalEffect[at] > lower.removalEffect[at] + 0.5);
});

test("a rare channel keeps its digits, and endless circling does no harm", () => {
  const rare = attribute([
    { path: "a", conversions: 1e15, losses: 1e15 },
    { path: "b", conversions: 1 },
  ]);
  assertClose(rare.removalEffect[1], 1 / (1e15 + 1), 1e-13);
  const path = Array.from({ length: 200_000 }, (_, at) => "ab"[at % 2]);
  const journeys = [
    { path, conversions: 1 },
    { path: "c", conversions: 3, value: 1 },
  ];
  const [direct, iterated] = [undefined, "iterate"].map((method) => attribute(journeys, { order: 2, method }));
  assertClose(direct, { removalEffect: [0.25, 0.25, 0.75], value: { removalEffect: [0, 0, 1] } }, 1e-9);
  assertClose(figures(iterated), figures(direct), 1e-6);
});

test("the variance is the sum of the squared influences of whole journeys", () => {
  const check = (journeys, order, method) => {
    const { states, removalEffect, intervals } = attribute(journeys, { order, method });
    for (const [at, effect] of removalEffect.entries()) {
      if (effect === 0 || effect > 1 - 1e-8) continue;
      const influence = (row, outcome) => {
        const nudged = (by) => journeys.with(row, { ...journeys[row], [outcome]: journeys[row][outcome] + by });
        const [low, high] = [-1e-4, 1e-4].map((by) => effectOf(nudged(by), order, "conversions", states.names[at]));
        return (high - low) / 2e-4;
      };
      const squares = journeys.flatMap((journey, row) =>
        ["conversions", "losses"].map((outcome) => journey[outcome] && journey[outcome] * influence(row, outcome) ** 2),
      );
      // At each end p of Wilson's interval, (p - effect)² = z² p (1 - p) / n.
      for (const end of [intervals.lower, intervals.upper].map((ends) => ends.removalEffect[at])) {
        const variance = ((end - effect) ** 2 * effect * (1 - effect)) / (1.959963985 ** 2 * end * (1 - end));
        assertClose(variance, sum(squares), 1e-4, 1e-12);
      }
    }
  };
  const methods = fc.constantFrom(undefined, "iterate");
  fc.assert(fc.property(someJourneys, fc.integer({ min: 1, max: 3 }), methods, check), seeded(20));
});

test("95% intervals hold the truth about that often, also when journeys follow no chain of that order", () => {
  const kinds = ["a", "a>b", "b>a>c", "c>c>b", "b", "d>a", "a>b>a>b", "c"].map((path, at) => ({
    path: path.split(">"),
    conversions: [3, 6, 1, 4, 2, 0.5, 3, 1][at],
    losses: [20, 5, 9, 3, 20, 2, 1, 19.5][at],
  }));
  const truth = [..."abcd"].map((channel) => effectOf(kinds, 1, "conversions", channel));
  const random = uniforms(2);
  const sample = () => {
    const tally = kinds.map(({ path }) => ({ path, conversions: 0, losses: 0 }));
    const cells = kinds.flatMap((kind, at) => ["conversions", "losses"].map((key) => [tally[at], key, kind[key]]));
    for (let person = 0; person < 500; person++) {
      let [left, cell] = [100 * random(), 0];
      for (; left >= cells[cell][2]; cell++) left -= cells[cell][2];
      cells[cell][0][cells[cell][1]]++;
    }
    return tally;
  };
  const held = [0, 0, 0, 0];
  for (let run = 0; run < 500; run++) {
    const { lower, upper } = attribute(sample()).intervals;
    for (const [at, effect] of truth.entries())
      held[at] += (lower.removalEffect[at] <= effect && effect <= upper.removalEffect[at]) / 500;
  }
  assertClose(held, [0.95, 0.95, 0.95, 0.95], 0, 0.03);
  const one = sample();
  const [formula, drawn] = [{}, { draws: 400 }].map((options) => attribute(one, options).intervals);
  for (const end of ["lower", "upper"]) assertClose(drawn[end].removalEffect, formula[end].removalEffect, 0, 0.02);
  assert.ok(drawn.lower.conversions.every((end, at) => end < drawn.upper.conversions[at]));
});

test("the same journeys give the same answer in every layout", async () => {
  const expected = attribute([
    { path: "ad > mail", conversions: 2, value: 15.5 },
    { path: "ad", losses: 1 },
    { path: "mail > mail", losses: 1 },
    { path: "shop", conversions: 1, value: 3 },
  ]);
  const counted = { conversions: "won", value: "worth" };
  const byEvent = { conversion: "buy", value: "worth" };
  const layouts = [
    [
      "path,won,lost,worth\nad > mail,2,0,15.5\nad,0,1,\nmail>mail,,1,0\nshop,1,0,3\n,4,4,1\n",
      { ...counted, losses: "lost" },
    ],
    [
      "Report\n\nRoute;All;Won;Worth\nad > mail;2;2;15,5\nad;1;0;0\nmail > mail;1;0;0\nshop;1;1;3\n",
      { ...counted, total: "all" },
    ],
    ["path,won,worth\nad > mail,yes,10\nad > mail,TRUE,5.5\nad,no,\nmail > mail,no,\nshop,yes,3\n", counted],
    ["path,n,won,worth\nad > mail,2,1,7.75\nad,1,0,0\nmail > mail,1,0,0\nshop,1,1,3\n", { ...counted, weight: "n" }],
    [
      "path,count,worth\nad > mail > buy,2,7.75\nad > quit,1,\nmail > mail,1,\nshop > buy,1,3\n",
      { ...byEvent, loss: "quit" },
    ],
    // One user buys twice; a purchase stands above the touch of its own second; and a row is there twice.
    [
      "user,time,channel,worth\n1,3,buy,10\n1,3,mail,\n1,1,ad,\n1,1,ad,\n1,4,shop,\n1,5,buy,3\n1,6,ad,\n2,1,ad,\n2,2,mail,\n2,4,buy,5.5\n3,1,mail,\n3,2,mail,\n",
      byEvent,
    ],
    // A conversion is marked on a touch or on a row of its own, and a long gap loses a journey.
    [
      "user,time,channel,won,worth\n1,1,ad,0,\n1,2,mail,1,10\n2,1,ad,0,\n2,50,ad,0,\n2,51,mail,0,\n2,52,,1,5.5\n3,1,shop,1,3\n3,2,mail,0,\n3,3,mail,0,\n",
      { ...counted, timeout: 30 },
    ],
  ];
  for (const [text, options] of layouts)
    assertClose(figures(attribute(await read(text, options))), figures(expected), 1e-12, 0, text);
  const [, ...lines] = layouts
    .at(-1)[0]
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const rows = lines.map(([id, time, channel, won, worth]) => ({ id, time, channel, won: won === "1", worth }));
  assertClose(figures(attribute(journeysOf(rows, { ...counted, timeout: 30 }))), figures(expected));
  assert.match((await read(...layouts[0])).notes.at(-1), /4 conversions and 4 losses that followed no channel/);
});

test("a space in a channel's name does not part a path", async () => {
  const { states } = await read("path,won\npaid search,2\nmail,3\n", { path: "path", conversions: "won" });
  assert.deepEqual(states.names, ["mail", "paid search"]);
});

test("bad or doubtful input is refused", async () => {
  assertRefuses(() => attribute([{ path: "a", losses: 3 }]), "not-applicable", /nothing to share/);
  assertRefuses(() => attribute([{ path: "a", conversions: -1 }]), "bad-number", /row 1/);
  assertRefuses(() => attribute([{ path: "a", conversion: 1 }]), "bad-option", /"conversions"/);
  assertRefuses(() => attribute([{ path: "a", conversions: 1 }], { order: 0 }), "bad-option", /order/);
  const refusals = [
    ["path,won\na > b,1\n", {}, /`conversions`.*`conversion`/],
    ["path,won\na > b,1\n", { conversions: "wins" }, /The columns are "path" and "won"/],
    ["path,count,won\na > b,5,1\n", { conversions: "won" }, /`total`.*`weight`/],
    ["path,all,won\na > b,5,6\n", { conversions: "won", total: "all" }, /row 1.*more conversions \(6\)/],
    ["path,won\nEmail > b,1\nemail > b,1\n", { conversions: "won" }, /"Email".*`labels/],
    ["user,time,channel\n1,1,a\n1,1,b\n1,2,buy\n", { conversion: "buy" }, /same time.*`ties: file-order`/],
  ];
  for (const [text, options, message] of refusals)
    await assert.rejects(read(text, options), { name: "InputError", message });
});

test("the command prints and writes what the library finds", () => {
  const cwd = folderWith({ "in.csv": "path,won,lost\n=ad > mail,1,1\nmail,1,1\n" });
  const args = ["attribute", "in.csv", "--path", "path", "--conversions", "won", "--losses", "lost"];
  assertClose(ergodicJson(args, { cwd }), {
    states: ["=ad", "mail"],
    removalEffect: [0.5, 1],
    conversions: [2 / 3, 4 / 3],
  });
  assert.equal(ergodic([...args, "-o", "out.csv"], { cwd }).status, 0);
  assert.match(readFileSync(join(cwd, "out.csv"), "utf8"), /^channel,removal_effect,.*\n'=ad,0.5,/);
});

test("the same journeys, as tutorials and joins write them, get the same credit", async () => {
  const counts = { conversions: "won", value: "worth" };
  const credit = async (text, options) => figures(attribute(await read(text, options)));
  const expected = await credit("path,won,worth\na > b,1,5\na,0,0\nb > c > a,1,7\n", counts);
  const wide = "user,touch1,touch2,touch3,won,lost,worth\n1,a,b,,1,0,5\n2,a,,,0,1,0\n3,b,c,a,1,0,7\n";
  const framed =
    "path,won,worth\nStart > a > b > Conversion,1,5\nStart > a > Null,0,0\nStart > b > c > a > Conversion,1,7\n";
  for (const [text, options] of [
    [wide, counts],
    [wide, { ...counts, losses: "lost", layout: "wide" }],
    [framed, counts],
    [framed, { conversion: "Conversion", value: "worth" }],
    ["user,time,channel,won,worth\n1,1,a,1,5\n1,2,b,1,5\n2,1,a,0,\n3,1,b,1,7\n3,2,c,1,7\n3,3,a,1,7\n", counts],
  ])
    assert.deepEqual(await credit(text, options), expected, text);
  assert.deepEqual((await credit("path,won,worth\na > start > b,1,1\n", counts)).names, ["a", "b", "start"]);
  await assert.rejects(read("path,won,n\na > b,3,2\n", { conversions: "won", total: "n" }), /more conversions \(3\)/);
});

test("a conversion without a value is counted in the notes", async () => {
  for (const text of [
    "path,won,worth\na > b,1,\nb,1,4\na,0,\n",
    "id,time,channel,won,worth\n1,1,a,0,\n1,2,b,1,\n2,1,b,1,4\n",
  ]) {
    const { notes } = await read(text, { conversions: "won", value: "worth" });
    assert.match(notes.join(" "), /as 0 on 1 row with a conversion/);
  }
});
