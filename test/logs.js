import { labelsOf, toRows } from "ergodic";

/** The counts of a model, or of its JSON, as `{ "from|to": count }`. */
export function movesOf({ states, counts }) {
  const [names, rows] = Array.isArray(states) ? [states, counts] : [labelsOf(states), toRows(counts)];
  const moves = rows.flatMap((row, from) => row.map((count, to) => [`${names[from]}|${names[to]}`, count]));
  return Object.fromEntries(moves.filter(([, count]) => count > 0));
}

/** All of a fit that must not depend on where it was counted. */
export const essenceOf = (model) => ({
  states: labelsOf(model.states),
  moves: movesOf(model),
  segments: model.segments && [...model.segments].map(([name, each]) => [name, movesOf(each)]),
  sequences: model.sequences,
  shaping: model.estimator.shaping,
  notes: model.notes,
});
