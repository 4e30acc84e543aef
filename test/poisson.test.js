import assert from "node:assert/strict";
import { test } from "node:test";
import { fit, test as looksPoisson, poisson, simulate, simulateStream } from "ergodic/poisson";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, seeded, uniforms } from "./support.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);
const repeat = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const DAY = { times: [0, 6, 9, 24], rates: [0, 5, 1], repeat: true };

/** Arrivals up to `end`, with gaps from outside the library. */
function arrivals(end, gap) {
  const times = [];
  for (let time = gap(0); time < end; time += gap(time)) times.push(time);
  return times;
}

test("the chances of counts are the terms of the series, also far in a tail", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 400 }), fc.integer({ min: 0, max: 120 }), (tenths, count) => {
      let term = Math.exp(-tenths / 10);
      const terms = repeat(400, (events) => (term *= events ? tenths / 10 / events : 1));
      const result = poisson({ rate: tenths, time: 0.1, events: count, quantiles: [0.9] });
      const [atMost, atLeast] = [sum(terms.slice(0, count + 1)), sum(terms.slice(count))];
      assertClose(result, { exactly: terms[count], atMost, atLeast }, 1e-11);
      assert.equal(
        result.quantiles[0].count,
        terms.findIndex((_, at) => sum(terms.slice(0, at + 1)) >= 0.9),
      );
    }),
    seeded(60),
  );
  assertClose(sum(poisson({ rate: 1e6 }).distribution.probabilities), 1, 1e-10);
  assertClose(poisson({ rate: 0, events: 0 }), {
    exactly: 1,
    atLeast: 1,
    distribution: { first: 0, probabilities: [1] },
  });
  assertClose(poisson({ rate: DAY, start: 8, time: 47 }).mean, 5 + 15 + 30 + 5);
});

test("simulated paths have the mean and variance of the formula, and no event where the rate is 0", () => {
  for (const size of [
    { mean: 3, sd: 2 },
    { mean: 3, sd: 2, law: "lognormal" },
    { values: [0, 13 / 3], probabilities: [4 / 13, 9 / 13] },
  ]) {
    const { paths, count, total } = simulate({ rate: DAY, start: 8, time: 47, size, paths: 3000, seed: 2 });
    assertClose(total.formula, { mean: 165, sd: Math.sqrt(55 * 13) });
    for (const spread of [count, total]) {
      assertClose(spread.mean, spread.formula.mean, 0, 3.5 * spread.standardError);
      assertClose(spread.sd, spread.formula.sd, 0.05);
    }
    const isSound = (time, at, all) => time >= 8 && time < 55 && time % 24 >= 6 && !(time < all[at - 1]);
    assert.ok(paths.every(({ times }) => times.every(isSound)));
  }
});

test("a rate that is a function gives a Poisson process on its own clock", () => {
  const { times } = simulate({ rate: (time) => 2 * time, maxRate: 100, time: 50, seed: 1 }).paths[0];
  assert.equal(looksPoisson(times).looksPoisson, false);
  assert.equal(looksPoisson(times.map((time) => time ** 2)).looksPoisson, true);
  assertClose(times.length, 2500, 0, 175);
  assertRefuses(() => simulate({ rate: (time) => time, maxRate: 5, time: 50 }), "bad-number", /maxRate/);
});

test("the stream, the summary and the paths are the same events", () => {
  const options = { rate: 10_000, size: { mean: 1 }, paths: 2, seed: 5 };
  const { paths, total } = simulate(options);
  assert.deepEqual(
    [...simulateStream(options)].flatMap(({ times }) => times),
    paths.flatMap(({ times }) => times),
  );
  assert.deepEqual(simulate({ ...options, summary: true }).total, total);
});

test("the ends of the interval are the rates that leave the count in a tail of 2.5%", () => {
  assertClose(fit({ counts: [4, 6] }), { rate: 5, lower: 4.795389 / 2, upper: 18.390356 / 2 }, 1e-7);
  for (const count of [1, 37, 5000]) {
    const { lower, upper } = fit({ counts: [count], exposures: [3] });
    assertClose(
      [
        poisson({ rate: lower, time: 3, events: count }).atLeast,
        poisson({ rate: upper, time: 3, events: count }).atMost,
      ],
      [0.025, 0.025],
      1e-9,
    );
  }
});

test("intervals cover the true rate, also where only the day is known and the log starts at noon", () => {
  const uniform = uniforms(1);
  const covers = repeat(400, () => {
    const days = arrivals(4.2, () => -Math.log(1 - uniform()) / 200).map((time) => Math.floor(time + 0.5));
    const { lower, upper } = fit(days);
    return Number(lower < 200 && 200 < upper);
  });
  assertClose(sum(covers) / 400, 0.955, 0, 0.03);
});

test("rates by period count each event once, and pool over a cycle", () => {
  const { periods } = fit([0.1, 0.3, 0.35, 0.5, 0.7], { start: 0.05, end: 0.8, every: 0.1, cycle: 0.2 });
  assertClose(periods, [
    { events: 0, exposure: 0.35 },
    { events: 5, exposure: 0.4, rate: 12.5 },
  ]);
});

test("true Poisson arrivals fail the test about 1 time in 20, however they were rounded", () => {
  const uniform = uniforms(2);
  const gap = () => -Math.log(1 - uniform());
  const stepped = (cut) => () => looksPoisson(arrivals(300, gap).map(cut));
  const shifts = () =>
    [1, 6, 2, 9].flatMap((rate, shift) =>
      arrivals(20, () => gap() / rate).map((time) => Math.floor(20 * shift + time)),
    );
  const settings = {
    few: () => looksPoisson(repeat(14, uniform)),
    exact: stepped((time) => time),
    "a gap a step": stepped(Math.floor),
    "20 in a step": stepped((time) => 20 * Math.round(time / 20)),
    "minutes as hours": stepped((time) => Number((Math.floor(time) / 60).toFixed(4))),
    "Unix time": stepped((time) => 1.7e9 + Math.floor(time) / 1000),
    "by period": () => looksPoisson(shifts(), { every: 20 }),
    counts: () =>
      looksPoisson({
        counts: repeat(12, (at) => arrivals(10 + at, gap).length),
        exposures: repeat(12, (at) => 10 + at),
      }),
  };
  for (const [name, run] of Object.entries(settings)) {
    const alarms =
      sum(repeat(Number(process.env.RUNS ?? 400), () => Number(!run().looksPoisson))) / Number(process.env.RUNS ?? 400);
    if (process.env.RUNS) console.log(name, alarms);
    assert.ok(alarms > 0.01 && alarms < 0.075, `${name}: ${alarms}`);
  }
});

test("each departure from a Poisson process is caught by its own check", () => {
  const uniform = uniforms(3);
  const gap = () => -Math.log(1 - uniform());
  const failing = (data) =>
    looksPoisson(data)
      .checks.filter(({ adjustedPValue }) => adjustedPValue < 0.01)
      .map(({ name }) => name);
  assert.ok(failing(arrivals(600, (time) => gap() * (1.4 - time / 750))).includes("trend"));
  assert.ok(failing(arrivals(400, () => (gap() + gap()) / 2)).includes("gaps"));
  assert.ok(
    failing(
      arrivals(300, gap)
        .flatMap((time) => [time, time])
        .map(Math.floor),
    ).includes("dispersion"),
  );
  let last = 0;
  assert.ok(failing(arrivals(600, () => (last = uniform() < 0.4 ? last || 1 : gap()))).includes("independence"));
  assert.deepEqual(failing({ counts: [...repeat(40, () => 0), 7, 6] }), ["dispersion"]);
  assert.deepEqual(failing({ counts: [...repeat(20, () => 0), ...repeat(14, () => 1), ...repeat(5, () => 2), 3] }), []);
});

test("bad rates, windows and counts are refused with the cause", () => {
  assertRefuses(() => poisson({ rate: -2 }), "bad-option", /`rate` cannot be -2/);
  assertRefuses(() => poisson({ rate: 2, time: -1 }), "bad-option", /`time`/);
  assertRefuses(() => poisson({ rate: { times: [0, 2, 1], rates: [1, 1] } }), "bad-number", /do not run forward/);
  assertRefuses(() => simulate({ rate: { ...DAY, repeat: false }, time: 30 }), "bad-option", /`repeat`/);
  assertRefuses(() => fit([1, 2, 3], { start: 5, end: 2 }), "bad-option", /backward/);
  assertRefuses(() => fit({ counts: [1.5] }), "bad-number", /whole number/);
  assertRefuses(() => looksPoisson([1, 2, 3, 5]), "bad-shape", /too few/);
});

test("logs of arrivals read as people keep them", () => {
  const cwd = folderWith({
    "iso.csv": "ticket,opened at\n1,2024-03-13T09:15\n2,2024-03-13T21:00\n3,2024-03-14T10:30\n",
    "local.csv": "Calls\n\nDate;Time\n14.03.2024;10:30 AM\n13.03.2024;9:00 PM\n13.03.2024;9:15 AM\n",
    "either.csv": "time\n01/02/2024\n03/02/2024\n04/02/2024\n",
    "daily.csv": "date,births\n2024-01-01,4\n2024-01-02,7\n2024-01-03,1\n",
    "back.csv": "start,rate\n0,1\n5,2\n3,1\n",
  });
  const window = ["--start", "2024-03-13", "--end", "2024-03-15", "--unit", "d", "--every", "12h", "--cycle", "1d"];
  for (const file of ["iso.csv", "local.csv"]) {
    const result = ergodicJson(["poisson", "fit", file, ...window, "-o", "rates.csv"], { cwd });
    assertClose(result, {
      rate: 1.5,
      periods: [
        { period: "00:00", rate: 2 },
        { period: "12:00", rate: 1 },
      ],
    });
  }
  assertClose(ergodicJson(["poisson", "rates.csv", "--repeat", "--time", "36h"], { cwd }).mean, 2.5);
  assertClose(ergodicJson(["poisson", "fit", "daily.csv", "--counts", "births"], { cwd }).rate, 4);
  for (const [args, pattern] of [
    [["fit", "either.csv"], /--dates/],
    [["fit", "daily.csv"], /--counts/],
    [["back.csv"], /line 3.*backward/],
  ]) {
    const { status, stderr } = ergodic(["poisson", ...args], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, pattern);
  }
});

test("runs that each start the clock over are not pooled", () => {
  const cwd = folderWith({
    "night.csv": "time\n23:10\n23:40\n00:15\n00:50\n",
    "paths.csv": "path,time\n0,1\n0,2.5\n0,7\n1,0.5\n1,6\n",
  });
  for (const [file, cause] of [
    ["night.csv", /several days/],
    ["paths.csv", /holds 2 paths/],
  ]) {
    const { status, stderr } = ergodic(["poisson", "fit", file], { cwd });
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

test("a day of shifts may pass midnight", () => {
  const cwd = folderWith({
    "night.csv": "start,end,calls per hour\n06:00,22:00,5\n22:00,02:00,1\n02:00,06:00,0.5\n",
    "day.csv": "start,end,calls per hour\n00:00,18:00,1\n18:00,00:00,2\n",
  });
  assertClose(ergodicJson(["poisson", "night.csv", "--repeat", "--start", "1h", "--time", "6h"], { cwd }).mean, 8);
  assertClose(ergodicJson(["poisson", "day.csv"], { cwd }).mean, 30);
});

test("many small counts are judged by a law that agrees with dealing them anew", () => {
  const random = uniforms(7);
  const [cells, events, deals] = [1000, 2000, 1000];
  const exposures = Array.from({ length: cells }, (_, at) => 1 + (at % 2));
  const dealt = () => {
    const counts = exposures.map(() => 0);
    for (let event = 0; event < events; event++)
      counts[2 * Math.floor((cells / 2) * random()) + Number(random() < 2 / 3)]++;
    return counts;
  };
  const pValues = Array.from({ length: deals }, () => looksPoisson({ counts: dealt(), exposures }).pValue);
  for (const level of [0.05, 0.5]) {
    const share = pValues.filter((each) => each <= level).length / deals;
    assertClose(share, level, 0, 3 * Math.sqrt((level * (1 - level)) / deals));
  }
});
