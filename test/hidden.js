// Truth for hidden Markov models that shares nothing with the library: every path, and textbook recursions in logarithms.
import { uniforms } from "./support.js";

export const range = (length) => Array.from({ length }, (_, at) => at);
export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const normalized = (values) => values.map((value) => value / sum(values));

export function logSum(logs) {
  const top = logs.reduce((a, b) => Math.max(a, b));
  return top === -Infinity ? top : top + Math.log(sum(logs.map((log) => Math.exp(log - top))));
}

/** A chain with about this share of zeros. */
export function randomChain(size, seed, zeros = 0, stay = 0) {
  const draw = uniforms(seed);
  const row = (own) => normalized(range(size).map((at) => (at === own ? stay + draw() : draw() < zeros ? 0 : draw())));
  return { initial: row(0), transition: range(size).map(row) };
}

export function pathLog({ initial, transition }, logs, path) {
  const moves = logs.map(
    (row, step) => Math.log(step ? transition[path[step - 1]][path[step]] : initial[path[0]]) + row[path[step]],
  );
  return sum(moves);
}

/** `logs` has each step's log-density in each state. */
export function byAllPaths(model, logs) {
  const size = model.initial.length;
  const paths = range(size ** logs.length).map((code) => logs.map((_, step) => Math.floor(code / size ** step) % size));
  const scores = paths.map((path) => pathLog(model, logs, path));
  const logLikelihood = logSum(scores);
  const posterior = logs.map(() => range(size).fill(0));
  const moves = range(size).map(() => range(size).fill(0));
  for (const [at, path] of paths.entries()) {
    const chance = Math.exp(scores[at] - logLikelihood);
    for (const [step, state] of path.entries()) {
      posterior[step][state] += chance;
      if (step > 0) moves[path[step - 1]][state] += chance;
    }
  }
  return { logLikelihood, posterior, moves, best: Math.max(...scores) };
}

export function byLogarithms({ initial, transition }, logs) {
  const states = range(initial.length);
  const move = transition.map((row) => row.map(Math.log));
  const centred = (row, level = logSum(row)) => row.map((log) => log - level);
  const [forward, backward] = [[], []];
  let [logLikelihood, scores] = [0, []];
  for (const [step, row] of logs.entries()) {
    const into = (before, join) =>
      states.map(
        (to) => row[to] + (step ? join(states.map((from) => before[from] + move[from][to])) : Math.log(initial[to])),
      );
    const next = into(forward[step - 1], logSum);
    scores = into(scores, (terms) => Math.max(...terms));
    logLikelihood += logSum(next);
    forward.push(centred(next));
  }
  const moves = states.map(() => states.map(() => 0));
  backward[logs.length - 1] = states.map(() => 0);
  for (let step = logs.length - 1; step > 0; step--) {
    const terms = states.map((from) => states.map((to) => move[from][to] + logs[step][to] + backward[step][to]));
    const own = terms.map(logSum);
    const level = logSum(states.map((from) => forward[step - 1][from] + own[from]));
    for (const from of states)
      for (const to of states) moves[from][to] += Math.exp(forward[step - 1][from] + terms[from][to] - level);
    backward[step - 1] = centred(own);
  }
  const posterior = forward.map((row, step) =>
    centred(row.map((log, state) => log + backward[step][state])).map(Math.exp),
  );
  return {
    logLikelihood,
    posterior,
    moves,
    filtered: forward.map((row) => row.map(Math.exp)),
    best: Math.max(...scores),
  };
}

export const logNormal = (x, mean, variance) =>
  -((x - mean) ** 2) / (2 * variance) - Math.log(2 * Math.PI * variance) / 2;

/** Of two columns, either of which may be missing. */
export function logNormalPair([x, y], [meanX, meanY], [[xx, xy], [, yy]]) {
  if (x === null) return y === null ? 0 : logNormal(y, meanY, yy);
  return logNormal(x, meanX, xx) + (y === null ? 0 : logNormal(y, meanY + (xy / xx) * (x - meanX), yy - xy ** 2 / xx));
}
