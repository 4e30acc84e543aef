// Sets intervals beside the numbers of a report, from the same report of their lower and of their upper ends.
import { labelOf } from "../core/labels.js";
import { toNumber } from "../linalg/arithmetic.js";
import { entryAt } from "../linalg/matrix.js";
import { type Block, type Blocks, type Cell, type Column, type Phrase, present, table, texts } from "./blocks.js";
import { isFigure } from "./figure.js";
import { MOST_COLUMNS } from "./grid.js";
import { formatInterval } from "./numbers.js";

type Kind<K extends Block["kind"]> = Extract<Block, { kind: K }>;

/** `95% interval`. */
export function intervalHead(level: number): string {
  return `${Number((100 * level).toPrecision(12))}% interval`;
}

/** A column of intervals. It is empty where the two ends are one, as for what the structure alone decides. */
export function intervalColumn(lower: Column["values"], upper: Column["values"], style: Column["style"]): Column {
  const values = Array.from({ length: lower.length }, (_, row) => spelt(lower[row], upper[row], style));
  return { ...texts(values), ends: [lower, upper] };
}

/** A block gets intervals only where both of the other reports have its like. */
export function withIntervals(blocks: Blocks, lower: Blocks, upper: Blocks, level: number): Block[] {
  const [lows, highs] = [keyed(lower), keyed(upper)];
  return [...keyed(blocks)].flatMap(([key, block]) => {
    const [low, high] = [lows.get(key), highs.get(key)];
    return low && high ? merged(block, low, high, level) : block;
  });
}

function keyed(blocks: Blocks): Map<string, Block> {
  const found = new Map<string, Block>();
  for (const block of present(blocks)) {
    let key = `${block.kind} ${nameOf(block)}`;
    while (found.has(key)) key += "+";
    found.set(key, block);
  }
  return found;
}

function nameOf(block: Block): string {
  if (isFigure(block)) return block.words.title;
  if (block.kind === "section") return block.title;
  if (block.kind === "table" || block.kind === "matrix") return String(block.rows.size);
  // The ends may differ in a plural.
  const word = (piece: Phrase[number]) => (typeof piece === "string" ? piece.replace(/s$/, "") : "#");
  return block.kind === "note" ? block.phrase.map(word).join("") : "";
}

function merged<B extends Block>(block: B, lower: B, upper: B, level: number): Block | Block[] {
  const ends = <K extends Block["kind"]>(_: K) => [lower, upper] as Block[] as Kind<K>[];
  switch (block.kind) {
    case "section": {
      const [low, high] = ends(block.kind);
      return { ...block, blocks: withIntervals(block.blocks, low.blocks, high.blocks, level) };
    }
    case "note":
      return {
        ...block,
        phrase: mergedPhrase(
          block.phrase,
          ends(block.kind).map(({ phrase }) => phrase),
        ),
      };
    case "facts": {
      const others = (name: string) => ends("facts").map(({ facts }) => new Map(facts).get(name) ?? []);
      return { ...block, facts: block.facts.map(([name, phrase]) => [name, mergedPhrase(phrase, others(name))]) };
    }
    case "table":
      return mergedTable(block, ends(block.kind), level);
    case "matrix":
      return [
        { ...block, ends: ends(block.kind).map(({ matrix }) => matrix) },
        ...matrixIntervals(block, ends(block.kind), level),
      ];
    case "bars": {
      const [low, high] = ends(block.kind).map(({ bars }) => new Map(bars.map((bar) => [bar.state, bar.value])));
      const bars = block.bars.map((bar) => ({ ...bar, lower: low.get(bar.state), upper: high.get(bar.state) }));
      return { ...block, words: { ...block.words, interval: intervalHead(level) }, bars };
    }
    case "series": {
      const lines = block.lines.map((line) => {
        const [low, high] = ends("series").map(({ lines }) => lines.find(({ label }) => label === line.label)?.values);
        return { ...line, lower: low, upper: high };
      });
      return { ...block, words: { ...block.words, interval: intervalHead(level) }, lines };
    }
    default:
      return block;
  }
}

function mergedPhrase(phrase: Phrase, others: Phrase[]): Phrase {
  const [lows, highs] = others.map((other) => other.filter((piece) => typeof piece !== "string"));
  let figure = 0;
  return phrase.flatMap((piece): Phrase => {
    if (typeof piece === "string") return [piece];
    const ends = [lows[figure]?.value ?? null, highs[figure++]?.value ?? null];
    const text = spelt(ends[0], ends[1], piece.style);
    return text ? [{ ...piece, ends }, ` (${text})`] : [piece];
  });
}

function mergedTable(block: Kind<"table">, ends: Kind<"table">[], level: number): Block {
  const columns = block.columns.flatMap((pair) => {
    const [low, high] = ends.map(({ columns }) => columns.find(([name]) => name === pair[0])?.[1].values);
    const column = low && high && intervalColumn(low, high, pair[1].style);
    return column && isFilled(column) ? [pair, [intervalHead(level), column] as const] : [pair];
  });
  return { ...block, columns };
}

function matrixIntervals({ rows, columns, style }: Kind<"matrix">, ends: Kind<"matrix">[], level: number): Block[] {
  const pairs = Array.from({ length: Math.min(columns.size, MOST_COLUMNS) }, (_, column) => {
    const [low, high] = ends.map(({ matrix }) =>
      Array.from({ length: rows.size }, (_, row) => entryAt(matrix, row, column)),
    );
    return [labelOf(columns, column), intervalColumn(low, high, style)] as const;
  });
  return pairs.some(([, column]) => isFilled(column)) ? [table(rows, pairs, { head: `${intervalHead(level)}s` })] : [];
}

function isFilled({ values }: Column): boolean {
  return (values as string[]).some(Boolean);
}

function spelt(lower: Cell, upper: Cell, style: Column["style"]): string {
  const [low, high] = [lower, upper].map((end) =>
    end === null || typeof end === "string" ? Number.NaN : toNumber(end),
  );
  // Rounding alone may part two ends, and a falling function of a figure swaps them.
  const isOne = low === high || Math.abs(high - low) < 1e-12 * Math.min(Math.abs(low), Math.abs(high));
  return isOne || Number.isNaN(high - low) ? "" : formatInterval(Math.min(low, high), Math.max(low, high), style);
}
