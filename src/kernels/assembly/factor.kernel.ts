import { Front, Fronts } from "./fronts";
import { applyPivots, finishRows, PANEL, packPivots } from "./pivot";
import { Real } from "./real";
import { columnsOf, entryAt } from "./rows";
import { Doubles, Integers, Span } from "./span";
import { Thread } from "./thread";
import { addToTwofold, Lanes } from "./twofold";

/** What is needed only while the fronts are eliminated. */
@unmanaged
export class Assembly {
  fronts!: Fronts;
  position!: Integers;
  neighbours!: Integers;
  neighbourStarts!: Integers;
  /** The border's rows, until the parent has taken them. From `stackStart` on, each thread has its own part. */
  updates!: Doubles;
  updateStarts!: Integers;
  stackStart!: i32;
  stackLength!: i32;
}

/** Eliminates whole subtrees of fronts, each on one thread. The `shared` fronts are left for later. */
export function factorSubtrees(
  _band: i32,
  first: i32,
  last: i32,
  job: Assembly,
  slots: Integers,
  packed: Doubles,
  packedLength: i32,
): void {
  const fronts = job.fronts;
  const ownSlots = slots.from(Thread.index * fronts.moves.size);
  const ownPacked = packed.from(Thread.index * packedLength);
  for (let front = first; front < last; front++) {
    if (fronts.shared[front]) continue;
    const pivots = Front.pivots(fronts, front);
    numberSlots(fronts, front, ownSlots);
    assembleRows(0, 0, pivots + Front.borderLength(fronts, front), job, front, ownSlots);
    if (fronts.wide) eliminate<v128>(job, front, ownPacked);
    else eliminate<f64>(job, front, ownPacked);
    keepMultipliers(0, 0, pivots, job, front);
  }
}

/** Sets `slots[state]` to the state's row and column in the front. */
export function numberSlots(fronts: Fronts, front: i32, slots: Integers): void {
  const pivots = Front.pivots(fronts, front);
  const states = Front.states(fronts, front);
  const border = Front.border(fronts, front);
  for (let k = 0; k < pivots; k++) slots[states[k]] = k;
  for (let k = 0, length = Front.borderLength(fronts, front); k < length; k++) slots[border[k]] = pivots + k;
  for (let child = fronts.firstChild[front]; child >= 0; child = fronts.nextSibling[child]) {
    for (let at = fronts.borderStarts[child]; at < fronts.borderStarts[child + 1]; at++)
      fronts.slotsAbove[at] = slots[fronts.borders[at]];
  }
}

export function assembleRows(_band: i32, first: i32, last: i32, job: Assembly, front: i32, slots: Integers): void {
  if (job.fronts.wide) assemble<v128>(job, front, slots, first, last);
  else assemble<f64>(job, front, slots, first, last);
}

/** For the pivots `[first, last)`: copies their multipliers out of the update, whose memory is used again. */
export function keepMultipliers(_band: i32, first: i32, last: i32, job: Assembly, front: i32): void {
  if (job.fronts.wide) keep<v128>(job, front, first, last);
  else keep<f64>(job, front, first, last);
}

function eliminate<T>(job: Assembly, front: i32, packed: Doubles): void {
  const fronts = job.fronts;
  const pivots = Front.pivots(fronts, front);
  const length = Front.borderLength(fronts, front);
  const stride = Front.stride(fronts, front);
  const table = Front.table<T>(fronts, front);
  for (let first = 0; first < pivots; first += PANEL) {
    const last = min(first + PANEL, pivots);
    finishRows<T>(table, stride, pivots + length + 1, first, last, packed);
    if (last === pivots && length === 0) return;
    packPivots<T>(table, stride, first, last, packed);
    if (last < pivots) applyPivots<T>(table.from(last * stride), pivots - last, table, stride, first, last, packed);
    applyPivots<T>(updateOf<T>(job, front), length, table, stride, first, last, packed);
  }
}

/** Fills the rows `[first, last)` of a front from the matrix and from its children's updates. */
function assemble<T>(job: Assembly, front: i32, slots: Integers, first: i32, last: i32): void {
  const fronts = job.fronts;
  const pivots = Front.pivots(fronts, front);
  const exit = pivots + Front.borderLength(fronts, front);
  const stride = Front.stride(fronts, front);
  const table = Front.table<T>(fronts, front);
  const below = updateOf<T>(job, front).from(-pivots * stride);
  for (let k = first; k < min(last, pivots); k++) takeRow<T>(table.from(k * stride), job, front, k, slots, exit);
  if (last > pivots) {
    const end = below.address(last * stride);
    for (let at = below.address(max(first, pivots) * stride); at < end; at += 16) v128.store(at, f64x2.splat(0));
    takeColumns<T>(below, job, front, slots, first, last);
  }
  for (let child = fronts.firstChild[front]; child >= 0; child = fronts.nextSibling[child]) {
    const above = fronts.slotsAbove.from(fronts.borderStarts[child]);
    const length = Front.borderLength(fronts, child);
    const update = updateOf<T>(job, child).from(Front.pivots(fronts, child));
    const childStride = Front.stride(fronts, child);
    for (let i = 0; i < length; i++) {
      const slot = above[i];
      if (slot < first || slot >= last) continue;
      const row = (slot < pivots ? table : below).from(slot * stride);
      const source = update.from(i * childStride);
      for (let j = 0; j < length; j++) row[above[j]] = Real.add<T>(row[above[j]], source[j]);
      row[exit] = Real.add<T>(row[exit], source[length]);
    }
  }
}

/** A pivot's moves, but for those to earlier fronts, which took them as columns. */
function takeRow<T>(row: Span<T>, job: Assembly, front: i32, k: i32, slots: Integers, exit: i32): void {
  const fronts = job.fronts;
  const moves = fronts.moves;
  const values = moves.values;
  const blockOf = fronts.blockOf;
  const position = job.position;
  const state = Front.states(fronts, front)[k];
  const block = blockOf[state];
  const earliest = fronts.pivotStarts[front];
  const columns = columnsOf(moves, state);
  const crossing = fronts.crossings.from(2 * (earliest + k));
  // A new page that is read before it is written is supplied twice.
  for (let at = 0; at < exit; at += 4096 / sizeof<T>()) row[at] = Real.from<T, f64>(0);
  let leaving = f64x2.splat(0);
  for (let entry = moves.starts[state], end = moves.starts[state + 1]; entry < end; entry++) {
    // A dense block is one front with its states in rising order, so runs of columns land side by side.
    while (!isVector<T>() && moves.dense && entry + 4 < end && isRun(blockOf, columns[entry], block)) {
      const slot = slots[columns[entry]];
      row.setLanes(slot, values.lanes(entry));
      row.setLanes(slot + 2, values.lanes(entry + 2));
      entry += 4;
    }
    const next = columns[entry];
    if (blockOf[next] !== block) {
      leaving = addToTwofold(leaving, values[entry]);
      if (crossing[1] === 0) crossing[0] = entry;
      crossing[1] = entry + 1;
    } else if (position[next] >= earliest) row[slots[next]] = Real.from<T, f64>(values[entry]);
  }
  row[exit] = Real.from<T, f64>(Lanes.total(leaving));
}

/** Whether four states in a row are all in the block. */
function isRun(blockOf: Integers, state: i32, block: i32): bool {
  return i32x4.all_true(i32x4.eq(blockOf.lanes(state), i32x4.splat(block)));
}

/** The moves from the border to the pivots. */
function takeColumns<T>(below: Span<T>, job: Assembly, front: i32, slots: Integers, first: i32, last: i32): void {
  const fronts = job.fronts;
  const states = Front.states(fronts, front);
  const stride = Front.stride(fronts, front);
  const later = fronts.pivotStarts[front + 1];
  for (let k = 0, pivots = Front.pivots(fronts, front); k < pivots; k++) {
    const state = states[k];
    for (let edge = job.neighbourStarts[state]; edge < job.neighbourStarts[state + 1]; edge++) {
      const other = job.neighbours[edge];
      if (job.position[other] < later || slots[other] < first || slots[other] >= last) continue;
      below[slots[other] * stride + k] = Real.from<T, f64>(entryAt(fronts.moves, other, state));
    }
  }
}

function keep<T>(job: Assembly, front: i32, first: i32, last: i32): void {
  const fronts = job.fronts;
  const length = Front.borderLength(fronts, front);
  const stride = Front.stride(fronts, front);
  const update = updateOf<T>(job, front);
  const multipliers = Front.multipliers<T>(fronts, front);
  // A few columns at a time, so that both the reads and the writes use whole cache lines.
  for (let start = first; start < last; start += 8) {
    for (let i = 0, end = min(start + 8, last); i < length; i++) {
      for (let k = start; k < end; k++) multipliers[k * length + i] = update[i * stride + k];
    }
  }
}

function updateOf<T>(job: Assembly, front: i32): Span<T> {
  const start = job.updateStarts[front];
  const own = start < job.stackStart ? 0 : Thread.index * job.stackLength;
  return changetype<Span<T>>(job.updates).from(start + own);
}
