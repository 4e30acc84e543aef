import { quote } from "./words.js";

/** What kind of mistake an {@link InputError} reports, for programs that handle some of them. */
export type InputErrorCode =
  | "bad-file"
  | "bad-shape"
  | "bad-number"
  | "bad-sum"
  | "bad-label"
  | "unknown-state"
  | "bad-option"
  | "ambiguous"
  | "not-applicable"
  | "too-large";

/** Where in the input a mistake lies. `row` and `column` are labels, or positions counted from 1. */
export interface Place {
  file?: string;
  line?: number;
  row?: string | number;
  column?: string | number;
}

/**
 * Input or usage that cannot be answered. The command exits with 2.
 * `problem` and `mend` are whole sentences. They name an option in backticks, as `normalize` or `labels: keep`,
 * which the command line respells as a flag.
 */
export class InputError extends Error {
  override readonly name = "InputError";
  readonly code: InputErrorCode;
  readonly problem: string;
  readonly mend: string;
  readonly where: Place;

  constructor(code: InputErrorCode, problem: string, mend: string, where: Place = {}) {
    super(`${describePlace(where)}${problem} ${mend}`);
    this.code = code;
    this.problem = problem;
    this.mend = mend;
    this.where = where;
  }

  /** The same error, with what an outer layer knows of the place added. */
  at(where: Place): InputError {
    const known = Object.entries(this.where).filter(([, part]) => part !== undefined);
    return new InputError(this.code, this.problem, this.mend, { ...where, ...Object.fromEntries(known) });
  }
}

/** An answer whose error could not be shown to be within the tolerance. The command exits with 3. */
export class AccuracyError extends Error {
  override readonly name = "AccuracyError";
  readonly asked: number;
  /** The smallest error that could be shown; `Infinity` if none could. */
  readonly reached: number;
  /** The last attempt, for study. It is not an answer. */
  readonly best: unknown;

  constructor(cause: string, { asked, reached, best }: { asked: number; reached: number; best?: unknown }) {
    const passing = (reached * 1.06).toPrecision(2);
    const outcome =
      reached < 0.1
        ? `The error is at most ${reached.toPrecision(2)}, but ${asked} is required; \`tolerance: ${passing}\` would accept it.`
        : `No bound on the error near the required ${asked} was reached.`;
    super(`${cause} ${outcome}`);
    this.asked = asked;
    this.reached = reached;
    this.best = best;
  }
}

/** For what only a bug can break; input is checked at the door with {@link InputError}. */
export function assert(condition: unknown, expectation: string): asserts condition {
  if (!condition) throw new Error(`Internal error, expected that ${expectation}`);
}

function describePlace({ file, line, row, column }: Place): string {
  const named = (word: string, value?: string | number) =>
    value !== undefined && `${word} ${typeof value === "string" ? quote(value) : value}`;
  const parts = [file, named("line", line || undefined), named("row", row), named("column", column)].filter(Boolean);
  return parts.length > 0 ? `${parts.join(", ")}: ` : "";
}
