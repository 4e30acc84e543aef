// The best of all deterministic policies of a small process, each valued in fractions of the stored doubles.
import fc from "fast-check";
import {
  closedClasses,
  exactly,
  laplacian,
  minus,
  ONE,
  plus,
  reachOf,
  solve,
  solveInside,
  times,
  total,
  trueHit,
  trueStationary,
  ZERO,
} from "./truth.js";

export const isBelow = (a, b) => a.n * b.d < b.n * a.d;
const upTo = (count) => Array.from({ length: count }, (_, at) => at);

/** Rows for `mdp`, with up to five states, three actions, weights from `weights` and rewards from `rewards`. */
export function processes(weights, rewards) {
  return fc.integer({ min: 1, max: 5 }).chain((size) => {
    const outcome = fc.tuple(fc.nat(size - 1), weights);
    const action = fc.tuple(fc.array(outcome, { minLength: 1, maxLength: 3 }), rewards);
    return fc
      .array(fc.array(action, { maxLength: 3 }), { minLength: size, maxLength: size })
      .map((states) =>
        states.flatMap((actions, state) =>
          actions.flatMap(([outcomes, reward], at) =>
            outcomes.map(([next, weight]) => [state, "abc"[at], next, weight, reward]),
          ),
        ),
      )
      .filter((rows) => rows.length > 0);
  });
}

/** Every way to give each state one of its choices, or -1. */
export function allPolicies({ choiceStarts, states }) {
  return upTo(states.size).reduce(
    (policies, state) => {
      const own = upTo(choiceStarts[state + 1] - choiceStarts[state]).map((at) => choiceStarts[state] + at);
      return policies.flatMap((policy) => (own.length > 0 ? own : [-1]).map((choice) => [...policy, choice]));
    },
    [[]],
  );
}

/** A result's labels as choices. Where it has none, any will do. */
export function choicesOf({ choiceStarts, actionOf, actions }, labels) {
  return labels.map((label, state) => {
    const [first, end] = choiceStarts.subarray(state, state + 2);
    return first === end ? -1 : label === null ? first : actionOf.indexOf(actions.names.indexOf(label), first);
  });
}

function under({ outcomes, rewards }, policy) {
  const rows = policy.map((choice) => {
    const row = policy.map(() => 0);
    for (let at = outcomes.starts[choice]; at < outcomes.starts[choice + 1]; at++)
      row[outcomes.indices[at]] = outcomes.values[at];
    return row;
  });
  return { rows, earned: policy.map((choice) => exactly(rewards[choice] ?? 0)) };
}

export function discountedValue(model, policy, discount) {
  const { rows, earned } = under(model, policy);
  const factor = exactly(discount);
  const equations = laplacian(rows).map((row, i) =>
    row.map((entry, j) => plus(times(factor, entry), i === j ? minus(ONE, factor) : ZERO)),
  );
  return solve(equations, earned);
}

export function gainOf(model, policy) {
  const { rows, earned } = under(model, policy);
  const classes = closedClasses(rows);
  const gains = trueStationary(rows).map((shares) => total(shares.map((share, state) => times(share, earned[state]))));
  const classOf = (state) => classes.findIndex((members) => members.includes(state));
  return solveInside(
    rows,
    (state) => classOf(state) < 0,
    () => ZERO,
    (state) => gains[classOf(state)],
  );
}

/** `undefined` where a class that earns or loses may be reached. `swings` says that one such does not lose on average. */
export function totalValue(model, policy) {
  const { rows, earned } = under(model, policy);
  const [classes, reach, gain] = [closedClasses(rows), reachOf(rows), gainOf(model, policy)];
  const busy = classes.filter((members) => members.some((state) => earned[state].n !== 0n)).flat();
  const isEndless = (state) => busy.some((other) => reach[state][other]);
  const isInside = (state) => !isEndless(state) && !classes.flat().includes(state);
  const value = solveInside(
    rows,
    isInside,
    (state) => earned[state],
    () => ZERO,
  );
  return {
    value: value.map((each, state) => (isEndless(state) ? undefined : each)),
    swings: busy.some((state) => gain[state].n >= 0n),
  };
}

export const chanceOf = (model, policy, to, avoid) => trueHit(under(model, policy).rows, to, avoid).probability;

/** The largest in each state, or with a `sign` of -1 the least. */
export function bestOf(values, sign = 1) {
  const isBetter = (a, b) => b === undefined || (a !== undefined && (sign > 0 ? isBelow(b, a) : isBelow(a, b)));
  return values.reduce((best, value) =>
    best.map((each, state) => (isBetter(value[state], each) ? value[state] : each)),
  );
}

/** Backward induction. With `policyAt(step)`, the value of following that. */
export function horizonValue(model, horizon, discount, policyAt) {
  let value = upTo(model.states.size).map(() => ZERO);
  for (let step = horizon; step > 0; step--) {
    const values = (policyAt ? [policyAt(step)] : allPolicies(model)).map((policy) => {
      const { rows, earned } = under(model, policy);
      return laplacian(rows).map((row, state) =>
        plus(
          earned[state],
          times(exactly(discount), minus(value[state], total(row.map((entry, next) => times(entry, value[next]))))),
        ),
      );
    });
    value = bestOf(values);
  }
  return value;
}
