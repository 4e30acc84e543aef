import { InputError } from "../../core/errors.js";
import { counted, listed } from "../../core/words.js";
import type { Log } from "../../estimate/log.js";
import { missingSpellings } from "../../estimate/states.js";
import type { FastaRecord } from "../fasta.js";
import type { LogOptions } from "./options.js";

const APPLIES = ["missing", "encoding", "labels", "timed"];

/** Records as sequences of letters. In DNA and RNA only the bases are states; in proteins, all letters but X. */
export function logOfFasta(records: FastaRecord[], options: LogOptions): Log {
  const isGiven = (value: unknown) =>
    typeof value === "object" ? Object.values(value ?? {}).some(Boolean) : value !== undefined;
  const [other] = Object.entries(options).find(([key, value]) => isGiven(value) && !APPLIES.includes(key)) ?? [];
  if (other) throw new InputError("bad-option", `\`${other}\` does not apply to FASTA.`, "Leave it out.");
  const uses = new Float64Array(128);
  for (const { letters } of records) for (let at = 0; at < letters.length; at++) uses[letters[at]]++;
  const total = (letters: Iterable<string>) =>
    [...letters].reduce((sum, letter) => sum + uses[letter.charCodeAt(0)], 0);
  const seen = [...uses.keys()].filter((code) => uses[code] > 0).map((code) => String.fromCharCode(code));
  const isState = total("ACGTUN-") >= 0.9 * total(seen) ? /[ACGTU]/ : /[A-WYZ]/;
  const missing = missingSpellings(options);
  const names = seen.filter((letter) => isState.test(letter) && !missing.has(letter));
  const stateOf = new Int32Array(128).map((_, code) => names.indexOf(String.fromCharCode(code)));
  const values = new Int32Array(total(names));
  const [ends, owners, offsets]: number[][] = [[], [], []];
  let length = 0;
  for (const [record, { letters }] of records.entries()) {
    for (let at = 0; at <= letters.length; at++) {
      const state = at < letters.length ? stateOf[letters[at]] : -1;
      if (state >= 0) values[length++] = state;
      else if (length > (ends.at(-1) ?? 0)) {
        offsets.push(at - length + (ends.at(-1) ?? 0));
        owners[ends.push(length) - 1] = record;
      }
    }
  }
  const unknown = seen.filter((letter) => !names.includes(letter));
  const notes = [`Read ${counted(records.length, "FASTA record")}, a letter a state.`];
  if (unknown.length > 0)
    notes.push(`Counted no move across ${counted(total(unknown), "unknown letter")} (${listed(unknown)}).`);
  const ids = {
    labels: { size: records.length, names: records.map(({ name }) => name) },
    codes: Int32Array.from(owners),
  };
  return {
    states: { size: names.length, names },
    values,
    ends: Int32Array.from(ends),
    offsets: Int32Array.from(offsets),
    ids,
    notes,
  };
}
