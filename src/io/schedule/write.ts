import { transitionMatrix } from "../../chain/model.js";
import { InputError } from "../../core/errors.js";
import { labelsOf } from "../../core/labels.js";
import { formatFraction } from "../../exact/fraction.js";
import type { Scalar } from "../../linalg/arithmetic.js";
import { forEachInRow } from "../../linalg/matrix.js";
import type { Schedule } from "../../schedule/model.js";
import { FORMAT } from "../saved.js";
import { writeRecords } from "../write-csv.js";
import { movesMembers, setsMember, withinLimit } from "../write-json.js";

/**
 * A schedule as the project's JSON, or as a table of edges by period. The table does not say what follows its end.
 *
 * @example
 * const { schedule } = await loadSchedule("examples/seasons.csv");
 * [...writeSchedule(schedule, "csv")].slice(0, 2); // => ["period,steps,from,to,probability\n", "winter,1,dry,dry,0.6\n"]
 */
export function writeSchedule(plan: Schedule<Scalar>, format: string): Iterable<string> {
  if (format === "json") return withinLimit(members(plan));
  if (format === "csv" || format === "tsv")
    return writeRecords(["period", "steps", "from", "to", "probability"], edges(plan), format === "csv" ? "," : "\t");
  throw new InputError(
    "bad-option",
    "A schedule is written as JSON or as a table.",
    "End the name in .json, .csv or .tsv.",
  );
}

function* members({ states, periods, chains, lengths, after, offset }: Schedule<Scalar>): Generator<string> {
  yield `{\n  "format": "${FORMAT}",\n  "kind": "schedule",\n  "states": ${JSON.stringify(states.names ?? states.size)}`;
  yield `,\n  "after": "${after}"${offset > 0 ? `,\n  "offset": ${offset}` : ""},\n  "periods": [`;
  for (const [at, { time, moves, stay, restart }] of chains.entries()) {
    yield `${at > 0 ? ", " : ""}{\n  "name": ${JSON.stringify(periods[at])},\n  "steps": ${lengths[at]}`;
    yield* movesMembers({ time, states, moves, stay, restart });
    yield "\n  }";
  }
  yield `]${setsMember(states)}\n}\n`;
}

function* edges({ states, periods, chains, lengths }: Schedule<Scalar>): Generator<(string | number)[]> {
  const labels = labelsOf(states);
  for (const [at, chain] of chains.entries()) {
    const matrix = transitionMatrix(chain);
    for (const [from, label] of labels.entries()) {
      const rows: (string | number)[][] = [];
      forEachInRow(matrix, from, (to, chance) =>
        rows.push([
          periods[at],
          lengths[at],
          label,
          labels[to],
          typeof chance === "number" ? chance : formatFraction(chance),
        ]),
      );
      yield* rows;
    }
  }
}
