import type { Arena } from "../../kernels/arena.js";
import { elementaryTable } from "../../kernels/elementary.js";
import type { Records } from "../../kernels/generated/signatures.js";
import type { Pointer } from "../../kernels/span.js";
import type { Emission } from "../emission.js";
import { strideOf } from "../moves.js";

/** As in `assembly/emitter.ts`. */
export const CHUNK = 64;
export const [TABLE, GIVEN, POISSON, DIAGONAL, FULL] = [0, 1, 2, 3, 4];

/** For an array that a kernel is to do without. It is not 0, as reading a null field traps. */
export const ABSENT = 1 as never;

/** A state with less weight than this keeps its parameters, as its tallies may have underflowed. */
export const LEAST_WEIGHT = 1e-200;

export const VARIANCE_FLOOR = 1e-6;

/** What an update must heed. */
export interface Rules {
  fixed: readonly string[];
  /** How many imagined observations each state has beside the real ones. */
  prior: number;
  /** The least variance, relative to the square of a typical change from one step to the next. */
  varianceFloor: number;
}

/** Emissions of one kind and shape, set to the observations in the kernels' memory. */
export interface Emitter {
  record: Pointer<"Emitter">;
  tallyLength: number;
  /** The doubles of scratch that each thread needs. */
  spare: number;
  load(emission: Emission): void;
  /** The likeliest emission, given the tallies taken under the loaded one. It is `collapsed` if a state has shrunk onto a few values. */
  update(tallies: Float64Array, rules: Rules, posterior?: Float64Array): { emission: Emission; collapsed?: boolean };
}

/** Makes an emitter for each model that is to run on the same observations. */
export type EmitterMaker = (inLogs?: boolean) => Emitter;

export function emitterRecord(
  arena: Arena,
  fields: Pick<Records["Emitter"], "kind" | "size"> & Partial<Records["Emitter"]>,
): Pointer<"Emitter"> {
  const { kind, size, codes = ABSENT, values = ABSENT, parameters = ABSENT, offsets = ABSENT } = fields;
  const { columns = 1, components = 1, span = 0, inLogs = 0, isWide = 0 } = fields;
  const [stride, elementary] = [strideOf(size), arena.copy(elementaryTable())];
  return arena.record("Emitter", {
    kind,
    size,
    stride,
    columns,
    components,
    span,
    inLogs,
    isWide,
    codes,
    values,
    parameters,
    offsets,
    elementary,
  });
}
