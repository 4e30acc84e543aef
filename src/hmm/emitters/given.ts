import { InputError } from "../../core/errors.js";
import { type Observed, placeOf, requireWidth, type SeenNumbers, stepCount } from "../../core/observations.js";
import type { Arena } from "../../kernels/arena.js";
import { type Custom, checkEmission, type Given } from "../emission.js";
import { type EmitterMaker, emitterRecord, GIVEN } from "./emitter.js";

type Seen = number | string | Float64Array;

/** The log-densities of every step are worked out beforehand, by the user's function or by the user. */
export function givenEmitters(arena: Arena, seen: Observed, like: Custom | Given, size: number): EmitterMaker {
  const steps = stepCount(seen);
  if (like.kind === "given") requireWidth(seen as SeenNumbers, size);
  const items = like.kind === "custom" ? Array.from({ length: steps }, (_, step) => itemAt(seen, step)) : [];
  return (inLogs = false) => {
    const values = arena.doubles(steps * size);
    let loaded = like as Custom<Seen> | Given;
    return {
      record: emitterRecord(arena, { kind: GIVEN, size, values, inLogs: Number(inLogs) }),
      tallyLength: 0,
      spare: 0,
      load(emission) {
        const own = emission as typeof loaded;
        loaded = own;
        const row = new Float64Array(size);
        // The user's function may itself call the kernels, and so move their memory.
        let rows = values.view();
        for (let step = 0; step < steps; step++) {
          const item = items[step];
          for (let state = 0; state < size; state++) {
            if (own.kind === "given") row[state] = seen.values[step * size + state] || 0;
            else row[state] = item === undefined ? 0 : own.logDensity(item, state);
            if (row[state] < Infinity) continue;
            const problem = `The log-density of state ${state} is ${row[state]}.`;
            throw new InputError("bad-number", problem, "Give a finite number or -Infinity.", placeOf(seen, step));
          }
          if (rows.length === 0) rows = values.view();
          rows.set(row, step * size);
        }
      },
      update(_tallies, _rules, posterior) {
        if (loaded.kind === "given" || !loaded.update || !posterior) return { emission: loaded };
        const kept = [...items.keys()].filter((step) => items[step] !== undefined);
        const weights = Array.from({ length: size }, (_, state) =>
          Float64Array.from(kept, (step) => posterior[step * size + state]),
        );
        return {
          emission: checkEmission(
            loaded.update(
              kept.map((step) => items[step] as Seen),
              weights,
            ),
            { size },
          ),
        };
      },
    };
  };
}

function itemAt(seen: Observed, step: number): Seen | undefined {
  if (seen.kind === "symbols") return seen.symbols[seen.values[step]] ?? undefined;
  if (seen.width === 1) return Number.isNaN(seen.values[step]) ? undefined : seen.values[step];
  const row = seen.values.subarray(step * seen.width, (step + 1) * seen.width);
  return row.every(Number.isNaN) ? undefined : row;
}
