import { InputError } from "../../core/errors.js";
import { findState, type Labels, labelOf, labelsOf } from "../../core/labels.js";
import { badValue } from "../../core/options.js";
import { quote } from "../../core/words.js";
import { type Field, ising, type Lattice, neighboursOf, potts } from "../../field/model.js";
import { distinctColours, painted } from "../../field/paint.js";
import { writeLabels } from "../../io/image.js";
import { readLinks } from "../../io/read.js";
import { type Records, readRecords } from "../../io/records.js";
import { separatorFor } from "../../io/source.js";
import { labelIn } from "../../io/table/cells.js";
import { writeRecords } from "../../io/write-csv.js";
import { type Blocks, counts, shares, table } from "../../report/blocks.js";
import type { Input, Pictures } from "../command.js";
import { number, picked, text } from "../option.js";
import { tableOptions } from "../table-input.js";

const options = {
  neighbors: number("of each site of a grid: 4, which is the default, or 8", "N"),
  coupling: number("how much neighbours prefer to agree (default: 1)", "J"),
  external: number("Ising: how much each spin prefers +1 (default: 0)", "H"),
  labels: number("Potts: how many labels, in place of two spins", "K"),
  costs: text("Potts: a table with a row for each site: its name, and a cost under each label", "FILE"),
  ...tableOptions,
};

export const fieldInput: Input<Field> = {
  help: "a grid such as 64x48, or a file of edges",
  options,
  async read([argument], given, open) {
    const { neighbors, coupling, external, labels, costs, ...reading } = picked(given, options);
    const [width, height] = /^(\d+)[x×](\d+)$/i.exec(argument)?.slice(1).map(Number) ?? [];
    if (width === undefined && neighbors !== undefined) throw badValue(neighbors, "neighbors", "it only with a grid");
    const graph = width === undefined ? await readLinks(await open(argument), reading) : undefined;
    const lattice: Lattice = graph
      ? { graph: graph.links }
      : { grid: { width, height, neighbors: neighboursOf(neighbors) } };
    const notes = graph?.notes;
    if ((labels ?? costs) === undefined) return { value: ising({ ...lattice, coupling, external }), notes };
    if ([external, labels, costs].filter((each) => each !== undefined).length > 1) {
      throw new InputError("bad-option", "`external`, `labels` and `costs` each say what a site can be.", "Give one.");
    }
    const sites = graph?.links.states ?? { size: width * height };
    const own =
      costs === undefined
        ? { labels: labels as number }
        : costsIn(await readRecords(await open(costs), reading), sites);
    return { value: potts({ ...lattice, coupling, ...own }), notes };
  },
};

/** A site that is not listed, and an empty cell, cost nothing. */
function costsIn(records: Records, sites: Labels): { labels: string[]; costs: number[][] } {
  const labels = records.names.slice(1);
  const listed = new Map<number, number[]>();
  for (const row of records.rows()) {
    const site = findState(sites, labelIn(row.cells[0]));
    if (site < 0 || listed.has(site)) {
      const problem = `${quote(row.cells[0])} ${site < 0 ? "is not a site" : "is listed twice"}.`;
      const mend = "Give at most one row for each site. A grid's are numbered from 0, row after row.";
      throw new InputError("bad-label", problem, mend, { file: records.file, line: row.line });
    }
    listed.set(
      site,
      labels.map((_, at) =>
        /^(\+?inf(inity)?|∞)$/i.test(row.cells[at + 1]) ? Infinity : records.number(row, at + 1) || 0,
      ),
    );
  }
  const free = labels.map(() => 0);
  return { labels, costs: Array.from({ length: sites.size }, (_, site) => listed.get(site) ?? free) };
}

const pictureOf = ({ grid, labels }: Field, labeling: Uint8Array) =>
  painted(labeling, grid?.width ?? 1, distinctColours(labels.size));

export function labelingBlocks(field: Field, labeling: Uint8Array, title: string, draw?: Pictures): Blocks {
  const sizes = new Float64Array(field.labels.size);
  for (const label of labeling) sizes[label]++;
  return [
    field.grid && draw?.picturesFigure(title, { "": pictureOf(field, labeling) }),
    table(
      field.labels,
      { sites: counts(sizes), share: shares(sizes.map((size) => size / labeling.length)) },
      { head: "label" },
    ),
  ];
}

export function writeLabeling({ labeling }: { labeling: Uint8Array }, file: string, { field }: { field: Field }) {
  if (field.grid) return writeLabels(file, labeling, field.grid.width, () => pictureOf(field, labeling));
  const rows = labelsOf(field.sites).map((site, at) => [site, labelOf(field.labels, labeling[at])]);
  return writeRecords(["site", "label"], rows, separatorFor(file));
}
