import { cached } from "../../core/cache.js";
import { InputError } from "../../core/errors.js";
import { placeOf, type SeenSymbols } from "../../core/observations.js";
import { listed, nearest, quote } from "../../core/words.js";
import type { Arena } from "../../kernels/arena.js";
import type { Bytes } from "../../kernels/span.js";
import { doubles } from "../../linalg/arithmetic.js";
import type { Categorical, Words } from "../emission.js";
import { strideOf } from "../moves.js";
import { lexiconOf } from "../words.js";
import { type EmitterMaker, emitterRecord, LEAST_WEIGHT, TABLE } from "./emitter.js";

const placesAmong = cached((symbols: string[]) => new Map(symbols.map((symbol, at) => [symbol, at])));

/** Densities are looked up in a table, with a row for each symbol that was seen. */
export function symbolEmitters(arena: Arena, seen: SeenSymbols, like: Categorical | Words, size: number): EmitterMaker {
  const stride = strideOf(size);
  const places = like.kind === "categorical" ? placesOf(seen, like.symbols) : [];
  const count = seen.symbols.length;
  const codes = arena.copy(seen.values) as Bytes;
  const isWide = Number(seen.values instanceof Int32Array);
  return (inLogs = false) => {
    const [parameters, offsets] = [arena.doubles(count * stride), arena.doubles(count)];
    const fields = { kind: TABLE, size, codes, isWide, parameters, offsets };
    let loaded = like;
    return {
      record: emitterRecord(arena, fields),
      tallyLength: count * stride,
      spare: 0,
      load(emission) {
        loaded = emission as typeof like;
        const [table, logs] = [parameters.view(), offsets.view()];
        for (const [code, symbol] of seen.symbols.entries()) {
          const row = table.subarray(code * stride, (code + 1) * stride).fill(0);
          if (symbol === null) row.fill(1, 0, size);
          else if (loaded.kind === "words") row.set(lexiconOf(loaded).densitiesOf(symbol));
          else for (let state = 0; state < size; state++) row[state] = loaded.probabilities[state][places[code]];
          let top = 0;
          for (let state = 0; state < size; state++) top = Math.max(top, row[state]);
          logs[code] = Math.log(top || 1);
          for (let at = 0; at < stride; at++) row[at] = inLogs ? Math.log(row[at] / (top || 1)) : row[at] / (top || 1);
        }
      },
      update(tallies, { prior }) {
        if (loaded.kind === "words") return { emission: loaded };
        const probabilities = loaded.probabilities.map((old, state) => {
          const counts = old.map((chance) => (chance > 0 ? prior : 0));
          for (const [code, place] of places.entries()) if (place >= 0) counts[place] += tallies[code * stride + state];
          const total = doubles.sum(counts);
          return total > LEAST_WEIGHT ? counts.map((each) => each / total) : old;
        });
        return { emission: { ...loaded, probabilities } };
      },
    };
  };
}

/** The model's symbol for each one seen, or -1 for the missing one. */
function placesOf(seen: SeenSymbols, symbols: string[]): number[] {
  return seen.symbols.map((symbol, code) => {
    const place = symbol === null ? -1 : placesAmong(symbols).get(symbol);
    if (place !== undefined) return place;
    const near = nearest(symbol as string, symbols);
    const known = near
      ? `Did you mean ${quote(near)}?`
      : `Its symbols are ${listed(symbols.slice(0, 12).map(quote), 12, symbols.length)}.`;
    const mend = seen.file === undefined ? known : `${known} If it marks a gap, name it with \`missing\`.`;
    const problem = `${quote(symbol as string)} is not a symbol of the model.`;
    throw new InputError("bad-label", problem, mend, placeOf(seen, seen.values.indexOf(code)));
  });
}
