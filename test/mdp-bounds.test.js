import assert from "node:assert/strict";
import { test } from "node:test";
import { AccuracyError, labelsOf } from "ergodic";
import { mdp, solve } from "ergodic/mdp";
import fc from "fast-check";
import {
  allPolicies,
  bestOf,
  chanceOf,
  choicesOf,
  discountedValue,
  gainOf,
  horizonValue,
  processes,
  totalValue,
} from "./mdp-truth.js";
import { assertRefuses, seeded } from "./support.js";
import { distance } from "./truth.js";

const RUNS = Number(process.env.RUNS ?? 60);
const methods = fc.constantFrom("auto", "value", "policy", "modified");
const plain = processes(fc.integer({ min: 1, max: 4 }), fc.constantFrom(0, 0, 0, 1, 2, -1, -1, -3, -0.1));
const stiff = processes(
  fc.constantFrom(1, 1, 3, 1e-3, 1e-6),
  fc.constantFrom(0, 0, 1, -1, -0.3, 7e-9, -1e-5, 3e12, -1e9),
);

/** Value iteration is for the plain processes: on the others it may need more sweeps than it is allowed. */
function forAll(name, extra, check) {
  test(name, () => {
    const cases = fc.oneof(
      fc.tuple(plain, methods),
      fc.tuple(
        stiff,
        methods.filter((method) => method !== "value"),
      ),
    );
    fc.assert(
      fc.property(cases, extra, ([rows, method], given) => check(mdp(rows, { normalize: true }), method, given)),
      seeded(RUNS),
    );
  });
}

/** The value is within its bound of the best, the policy's own value within twice that, and the bound is small. */
function assertProved(found, best, own, aim = 1e-9) {
  const size = Math.max(0, ...found.value.filter(Number.isFinite).map(Math.abs));
  for (const [state, truth] of best.entries()) {
    if (truth === undefined) {
      assert.equal(found.value[state], -Infinity);
      continue;
    }
    const error = distance(found.value[state], truth);
    assert.ok(error <= found.errorBound, `state ${state} is off by ${error}, beyond the bound ${found.errorBound}`);
    assert.ok(own[state] && distance(own[state], truth) <= 2 * found.errorBound, `the policy loses in state ${state}`);
  }
  assert.ok(found.errorBound <= aim + 1e-13 * size, `the bound ${found.errorBound} is loose`);
}

forAll(
  "discounted values hold their bounds",
  fc.constantFrom(0, 0.1, 0.5, 0.9, 0.999, 1 - 1e-7, 1 - 1e-12),
  (model, method, given) => {
    const discount = method === "value" ? Math.min(given, 0.999) : given;
    const found = solve(model, { discount, method });
    const best = bestOf(allPolicies(model).map((policy) => discountedValue(model, policy, discount)));
    assertProved(found, best, discountedValue(model, choicesOf(model, found.policy), discount));
  },
);

forAll(
  "totals hold their bounds, and are infinite or refused just where they have none",
  fc.constant(),
  (model, method) => {
    const totals = allPolicies(model).map((policy) => totalValue(model, policy));
    const best = bestOf(totals.map(({ value }) => value));
    if (totals.some(({ swings }) => swings))
      return assertRefuses(
        () => solve(model, { discount: 1, method }),
        "not-applicable",
        /the loop that takes "[abc]" in "\d"/,
      );
    const found = solve(model, { discount: 1, method });
    assertProved(found, best, totalValue(model, choicesOf(model, found.policy)).value);
  },
);

forAll("gains hold their bounds, with any number of closed classes", fc.boolean(), (model, method, minimize) => {
  const found = solve(model, { average: true, method, minimize });
  const isPlain = model.rewards.every((reward) => reward === 0 || Math.abs(Math.log10(Math.abs(reward))) < 2);
  if (isPlain && Math.min(...model.outcomes.values) > 0.01)
    assert.ok(found.bias, "the policy is also chosen by its bias");
  const best = bestOf(
    allPolicies(model).map((policy) => gainOf(model, policy)),
    minimize ? -1 : 1,
  );
  assertProved(
    found,
    best,
    gainOf(model, choicesOf(model, found.policy)),
    2e-9 + 1e-14 * Math.max(...model.rewards.map(Math.abs)),
  );
});

forAll(
  "the largest and least probabilities hold their bounds",
  fc.tuple(fc.boolean(), fc.boolean()),
  (model, method, [minimize, shuns]) => {
    const labels = labelsOf(model.states);
    const avoid = shuns && labels.length > 2 ? [1] : [];
    const found = solve(model, { to: labels[0], avoid: avoid.map((state) => labels[state]), method, minimize });
    const best = bestOf(
      allPolicies(model).map((policy) => chanceOf(model, policy, [0], avoid)),
      minimize ? -1 : 1,
    );
    assertProved(found, best, chanceOf(model, choicesOf(model, found.policy), [0], avoid));
    for (const [state, { n, d }] of best.entries())
      if (n === 0n || n === d) assert.equal(found.value[state], Number(n));
  },
);

forAll(
  "a horizon's values hold their bounds, and its schedule earns them",
  fc.tuple(fc.integer({ min: 1, max: 6 }), fc.constantFrom(1, 0.75, 1e-9)),
  (model, _, [horizon, discount]) => {
    const found = solve(model, { horizon, discount });
    const labels = labelsOf(model.states);
    const policyAt = (now) => {
      const policy = [...found.policy];
      for (const { step, state, action } of found.schedule) if (step <= now) policy[labels.indexOf(state)] = action;
      return choicesOf(model, policy);
    };
    assertProved(found, horizonValue(model, horizon, discount), horizonValue(model, horizon, discount, policyAt));
  },
);

test("a loose tolerance gives a rough answer whose bound still holds", () => {
  let rough = 0;
  const check = (rows, method) => {
    const model = mdp(rows, { normalize: true });
    const found = solve(model, { discount: 0.9, method, tolerance: 0.05 });
    const best = bestOf(allPolicies(model).map((policy) => discountedValue(model, policy, 0.9)));
    assertProved(found, best, discountedValue(model, choicesOf(model, found.policy), 0.9), 0.05);
    if (
      best.some(
        (truth, state) => distance(found.value[state], truth) > found.errorBound / 10 && found.errorBound > 1e-4,
      )
    )
      rough++;
  };
  fc.assert(fc.property(plain, fc.constantFrom("value", "modified"), check), seeded(RUNS));
  assert.ok(rough > 0, "some bound is within ten times its error");
});

test("a tolerance below the last digit is an error, not an answer", () => {
  assert.throws(() => solve([["a", "stay", "a", 1, 1e9]], { discount: 0.9, tolerance: 1e-9 }), AccuracyError);
});
