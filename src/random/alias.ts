import { InputError } from "../core/errors.js";

/**
 * Walker's (1977) alias tables for the nodes of a random walk. Every node has `width` slots. A draw picks a slot,
 * and then one of its two nodes: the slot's own with its chance, else its alias.
 */
export interface AliasTables {
  width: number;
  /** Two words a slot. Of their 64 bits, the top 8 start its chance, 28 hold its alias and the last 28 its own node. */
  slots: Int32Array;
  /** Each slot's chance in full, for the one draw in 256 that those 8 bits do not decide. */
  chances: Float64Array;
}

const NODE_BITS = 28;
/** Up to this width, 56 random bits favour no slot by more than 2^-48 of its chance. Wider ones are powers of two. */
const FREE_WIDTH = 256;
/** At 16 bytes each, this many fill most of the kernels' memory. */
const MOST_SLOTS = 240_000_000;

/** Lists the nodes that `node` leads to, with weights of any scale. `put` drops a weight of 0. */
export type Choices = (node: number, put: (next: number, weight: number) => void) => void;

/**
 * The tables of the nodes below `count`, where `choiceCount` is at least the number of a node's choices. A node with
 * more choices than slots hands groups of them to further nodes, numbered from `count`.
 */
export function aliasTables(count: number, choiceCount: (node: number) => number, choices: Choices): AliasTables {
  const nodesOfLength: number[] = [];
  for (let node = 0; node < count; node++) {
    const length = choiceCount(node);
    nodesOfLength[length] = (nodesOfLength[length] ?? 0) + 1;
  }
  const lengths = Object.keys(nodesOfLength).map(Number);
  const nodesWith = (width: number) =>
    lengths.reduce(
      (sum, length) => sum + nodesOfLength[length] * Math.max(1, Math.ceil((length - 1) / (width - 1))),
      0,
    );
  // Wide enough that few draws pass through a further node.
  let width = 4;
  while (nodesWith(width) > 1.5 * count)
    width = width < FREE_WIDTH ? Math.min(FREE_WIDTH, width + 1 + (width >> 4)) : 2 * width;
  const slotCount = nodesWith(width) * width;
  if (slotCount > MOST_SLOTS) {
    const problem = "The tables for drawing this chain's moves would not fit the 4 GiB that WebAssembly can address.";
    throw new InputError("too-large", problem, "Make the model smaller, for instance by lumping states.");
  }
  const tables = { width, slots: new Int32Array(2 * slotCount), chances: new Float64Array(slotCount) };
  const room = 2 * lengths.reduce((a, b) => Math.max(a, b), width);
  const [nexts, weights, stacks] = [new Int32Array(room), new Float64Array(room), new Int32Array(width)];
  let [further, last] = [count, 0];
  const put = (next: number, weight: number) => {
    nexts[last] = next;
    weights[last] = weight;
    if (weight > 0) last++;
  };
  for (let node = 0; node < count; node++) {
    last = 0;
    choices(node, put);
    let first = 0;
    while (last - first > width) {
      const end = first + Math.min(width, last - first - width + 1);
      put(further, fillNode(tables, further++, nexts, weights, first, end, stacks));
      first = end;
    }
    fillNode(tables, node, nexts, weights, first, last, stacks);
  }
  return tables;
}

/**
 * Vose's (1991) construction, for the choices from `first` to `last`; returns their total weight. A small weight is
 * only ever scaled, so it keeps all its digits: subtraction touches just those that fill a slot.
 */
function fillNode(
  { width, slots, chances }: AliasTables,
  node: number,
  nexts: Int32Array,
  weights: Float64Array,
  first: number,
  last: number,
  stacks: Int32Array,
): number {
  const base = node * width;
  let total = 0;
  for (let at = first; at < last; at++) total += weights[at];
  // The slots that lack something are stacked from the bottom, and those with some to spare from the top.
  let lacking = 0;
  let sparing = width;
  for (let slot = 0; slot < width; slot++) {
    const chance = first + slot < last ? (weights[first + slot] / total) * width : 0;
    chances[base + slot] = chance;
    // Written to both stacks and kept on one, as a branch would be guessed wrong half the time.
    const lacks = +(chance < 1);
    stacks[lacking] = stacks[sparing - 1] = slot;
    lacking += lacks;
    sparing -= 1 - lacks;
  }
  while (lacking > 0 || sparing < width) {
    const slot = stacks[lacking > 0 ? --lacking : sparing++];
    const chance = chances[base + slot];
    // A slot that is left without a partner is full, but for rounding.
    const giver = chance < 1 && sparing < width ? stacks[sparing] : slot;
    const alias = nexts[first + giver];
    slots[2 * (base + slot)] = (chance > 0 ? nexts[first + slot] : alias) | (alias << NODE_BITS);
    slots[2 * (base + slot) + 1] = (alias >>> (32 - NODE_BITS)) | (Math.min(255, Math.floor(chance * 256)) << 24);
    if (giver === slot) continue;
    const left = chances[base + giver] - 1 + chance;
    const lacks = +(left < 1);
    chances[base + giver] = left;
    stacks[lacking] = giver;
    lacking += lacks;
    sparing += lacks;
  }
  return total;
}
