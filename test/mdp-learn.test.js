import assert from "node:assert/strict";
import { test } from "node:test";
import { labelsOf, toRows } from "ergodic";
import { readMdp } from "ergodic/io";
import { evaluate, fromLog, gridWorld, inferReward, learn, learner, mdp, solve } from "ergodic/mdp";
import { loadMdp } from "ergodic/node";
import { assertClose, assertRefuses, ergodicJson, ROOT, uniforms } from "./support.js";

const METHODS = [
  "q-learning",
  "double-q",
  "sarsa",
  "td-lambda",
  "monte-carlo",
  "reinforce",
  "actor-critic",
  "dyna-q",
  "model",
];
const { model: lake } = await loadMdp(`${ROOT}/examples/frozenlake-4x4.csv`);
const { model: machine } = await loadMdp(`${ROOT}/examples/machine.csv`);
const readLog = (text) => readMdp({ name: "log.csv", bytes: new TextEncoder().encode(text) }, { log: true });

/** Going right pays 10 at the far end, and going left 1 at once. It has more states than a learner starts with room for. */
const hall = (length) => ({
  actions: (place) => (place === 0 ? ["leave", "right"] : ["right"]),
  reset() {
    this.place = 0;
    return 0;
  },
  step(action, random) {
    if (action === "leave") return { reward: 1, done: true };
    if (random() < 0.9) this.place++;
    return { state: this.place, reward: this.place === length ? 10 : 0, done: this.place === length };
  },
});

for (const method of METHODS) {
  test(`${method} comes within 2% on the frozen lake with its defaults, and learns in an environment`, () => {
    for (let seed = 1; seed <= Number(process.env.SEEDS ?? 1); seed++) {
      const { policy, value, start } = learn(lake, { method, discount: 0.95, from: 0, seed });
      assertClose(value, evaluate(lake, policy, { discount: 0.95 }).value, 1e-9);
      assertClose(start.best, 0.180471578397, 1e-9);
      assert.ok(value[0] >= 0.98 * start.best, `seed ${seed} reached ${value[0]}`);
    }
    const { policy, states, curve } = learn(hall(70), { method, discount: 0.99, steps: 100_000, seed: 1 });
    assert.deepEqual([policy[0], states.size, curve.measure], ["right", 70, "return"]);
  });
}

test("costs are kept low, and the estimates near the true action values", () => {
  const learnt = learn(machine, { discount: 0.8, steps: 500_000, seed: 2 });
  const best = solve(machine, { discount: 0.8 });
  assert.deepEqual(learnt.policy, best.policy);
  assertClose(toRows(learnt.actionValues), toRows(best.actionValues), 0.1);
});

test("a seed repeats a run however it is cut, and runs differ from each other", () => {
  const options = { method: "sarsa", discount: 0.95, from: 0, steps: 5000, seed: 7 };
  const { estimate, curve } = learn(lake, { ...options, runs: 3 });
  assert.deepEqual(learner(lake, options).run(1).run(777).run(4222).belief().estimate, estimate);
  assert.notDeepEqual(curve.runs[0], curve.runs[1]);
  assertClose(curve.mean.at(-1), curve.runs.reduce((sum, run) => sum + run.at(-1), 0) / 3);
});

test("a log gives frequencies and mean rewards, and what was never tried is named and not chosen", async () => {
  const { model } = await readLog(
    "state,action,reward,next,done\na,go,-2,a,0\na,go,-4,b,0\nb,stop,-1,a,1\na,rest,-9,a,0\n",
  );
  const found = learn(model, { discount: 1 });
  assertClose(
    [labelsOf(found.states), found.value],
    [
      ["a", "b", "(end)"],
      [-7, -1, 0],
    ],
  );
  assert.deepEqual(
    [...found.untried],
    [
      ["a", ["stop"]],
      ["b", ["go", "rest"]],
    ],
  );
  assert.deepEqual(learn(model, { method: "q-learning", discount: 0.9, steps: 5000, seed: 1 }).policy, [
    "go",
    "stop",
    null,
  ]);
  assert.deepEqual(ergodicJson(["mdp", "learn", "examples/machine-log.csv", "--discount", "0.95"]).untried.used, [
    "replace",
  ]);
});

test("without a column next, rows follow each other within their episode, and an unknown ending is refused", async () => {
  const { model } = await readLog("episode,step,state,action,reward\n1,2,b,,\n2,1,a,go,3\n1,1,a,go,1\n2,2,c,,\n");
  assertClose(solve(model, { discount: 1, minimize: true }).value[0], 2);
  await assert.rejects(
    readLog("episode,state,action,reward\n1,a,go,1\n2,a,go,1\n"),
    /line 2: 2 episodes stop after an action/,
  );
  assert.match(fromLog([{ state: "a", action: "go", next: "b" }]).notes[0], /Took "b" as terminal/);
});

test("slips in options and environments are refused", () => {
  assertRefuses(() => learn(lake, {}), "bad-option", /`discount` is missing/);
  assertRefuses(() => learn(lake, { discount: 0.9, from: 15 }), "bad-option", /start at its end/);
  assertRefuses(() => learn(lake, { discount: 0.9, lambda: 0.5 }), "bad-option", /no part in/);
  assertRefuses(() => learn({ ...hall(3), step: () => ({ state: 1, reward: "1" }) }, { discount: 0.9 }), "bad-number");
});

/** Steps of a policy, given as a function from a state's index to its action's, in episodes of up to 50. */
function demonstrate(model, act, count) {
  const [random, states, actions] = [uniforms(3), labelsOf(model.states), labelsOf(model.actions)];
  const { starts, indices, values } = model.outcomes;
  const steps = [];
  for (let state = 0; steps.length < count; ) {
    if (steps.length % 50 === 0 || model.choiceStarts[state] === model.choiceStarts[state + 1])
      state = model.start ?? 0;
    const action = act(state, random);
    steps.push({ state: states[state], action: actions[action] });
    let at = starts[model.actionOf.indexOf(action, model.choiceStarts[state])];
    for (let left = random() - values[at]; left > 0; left -= values[at]) at++;
    state = indices[at];
  }
  return steps;
}

test("the inferred reward's best policy is as good as the demonstrator's", () => {
  for (const model of [lake, machine, gridWorld("S...\n.#H.\n...G", { slip: 0.2, stepReward: -0.04 })]) {
    const best = solve(model, { discount: 0.95 });
    const shown = demonstrate(model, (state) => labelsOf(model.actions).indexOf(best.policy[state]), 3000);
    const { policy, converged } = inferReward(model, shown, { discount: 0.95 });
    assert.ok(converged);
    assertClose(evaluate(model, policy, { discount: 0.95 }).loss[0], 0, 0, 1e-8);
  }
});

test("the weights of given features are recovered from a soft demonstrator", () => {
  // A ring, on which a move succeeds three times in four. Its soft policy comes from plain sweeps.
  const weights = { food: 1.5, mud: -0.02 };
  const features = { food: [1, 0, 0, 0, 0], mud: [0, 0, 100, 50, 0] };
  const ahead = (state, action) => (state + (action ? 1 : 4)) % 5;
  const ring = mdp(
    [0, 1, 2, 3, 4].flatMap((state) =>
      [0, 1].flatMap((action) => [
        [state, action, ahead(state, action), 0.75],
        [state, action, state, 0.25],
      ]),
    ),
  );
  let value = [0, 0, 0, 0, 0];
  const entering = (state) =>
    weights.food * features.food[state] + weights.mud * features.mud[state] + 0.8 * value[state];
  const odds = (state, action) => Math.exp(0.75 * entering(ahead(state, action)) + 0.25 * entering(state));
  for (let sweep = 0; sweep < 200; sweep++) value = value.map((_, state) => Math.log(odds(state, 0) + odds(state, 1)));
  const shown = demonstrate(
    ring,
    (state, random) => Number(random() * (odds(state, 0) + odds(state, 1)) > odds(state, 0)),
    40_000,
  );
  assertClose(inferReward(ring, shown, { discount: 0.8, features }).weights, Object.values(weights), 0.06);
  assertRefuses(
    () => inferReward(ring, [{ state: 0, action: "jump" }], { discount: 0.8 }),
    "bad-label",
    /row 1.*no action "jump"/,
  );
});
