/** Many sequences in one array. Sequence `k` is `values` from `ends[k - 1]`, or 0, up to `ends[k]`. */
export interface Sequences<Values extends ArrayLike<number> = Int32Array> {
  values: Values;
  ends: Int32Array;
}

/** Where sequence `index` starts. */
export function sequenceStart(ends: ArrayLike<number>, index: number): number {
  return index === 0 ? 0 : ends[index - 1];
}
