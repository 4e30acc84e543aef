import { InputError } from "../core/errors.js";
import { asObserved, type Observed, type SeenSymbols } from "../core/observations.js";
import { counted, quote } from "../core/words.js";
import { type ObservationOptions, readObservations } from "./observations.js";
import { opened } from "./opening.js";
import { columnsAre, columnsLike, namedColumn, type Records, readRecords } from "./records.js";
import { endingOf, type Source } from "./source.js";
import { simplified } from "./table/cells.js";
import { refuseForgottenId } from "./table/counters.js";
import { decode, toUtf8 } from "./text.js";

export interface TaggedOptions extends ObservationOptions {
  /** The column of the tags. By default it is `upos` in CoNLL-U, and in a table the one called tag, label, state or the like. */
  tag?: string | number;
}

export interface Tagged {
  observations: Observed;
  /** If the file has any. */
  tags?: SeenSymbols;
  notes: string[];
}

const CONLLU = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"];
const [TAG, WORD] = [/^(tags?|u?pos|label|state|regime)$/, /^(word|token|form)$/];

/** Between tabs, a quotation mark alone is a word, and opens no cell. */
const LONE_QUOTE = /(?<=^|\t)"(?=\t)|(?<=\t)"$/gm;

/** A number, an abbreviation with stops, a clitic such as n't or 's, a word, or any other mark. */
const TOKEN =
  /\p{N}+(?:[.,:]\p{N}+)+|(?:\p{L}\.){2,}|\p{L}+?(?=n['’]t\b)|n['’]t\b|(?<=\p{L})['’](?:s|d|m|ll|re|ve)\b|[\p{L}\p{M}\p{N}]+|\S/giu;

/**
 * Sequences with their hidden states, from CoNLL-U or a table. A `.txt` file without `column` or `tag` is plain text,
 * with a sentence on each line and no tags.
 *
 * @example
 * const bytes = new TextEncoder().encode("word,tag\nDogs,NOUN\nbark,VERB\n\nRun,VERB\n");
 * (await readTagged({ name: "tagged.csv", bytes })).tags.ends; // => [2, 3]
 */
export function readTagged(source: Source, options: TaggedOptions = {}): Promise<Tagged> {
  return opened(source, async (whole) => {
    const ending = endingOf(whole.name);
    const start = new TextDecoder().decode(whole.bytes.subarray(0, 2 ** 14));
    const isConllu = ending === "conllu" || /^1(-\d+)?(\t[^\t]+){9}$/.test(/^[^#\r\n].*/m.exec(start)?.[0] ?? "");
    const isPlain = ending === "txt" && (options.column ?? options.tag) === undefined && !start.includes("\t");
    const text = async () => decode(await toUtf8(whole.bytes, options.encoding));
    if (!isConllu && !isPlain) {
      if (!/^(tsv|txt|conll|tab)$/.test(ending)) return tableOf(whole, options);
      const bytes = new TextEncoder().encode((await text()).replace(LONE_QUOTE, '""""'));
      return tableOf({ ...whole, bytes }, { ...options, encoding: undefined });
    }
    const lines = (await text()).split(/\r\n?|\n/);
    return isConllu ? conlluOf(lines, source.name, options) : plainOf(lines, source.name);
  });
}

async function tableOf(source: Source, { tag: asked, ...options }: TaggedOptions): Promise<Tagged> {
  const table = await readRecords(source, options);
  const { names } = table;
  const [tag] = asked === undefined ? columnsLike(names, TAG) : [namedColumn(table, asked, "tag")];
  requireHeader(table, tag ?? names.length - 1, asked);
  const id =
    options.id ??
    names.find((name) => name === options.known?.id) ??
    columnsLike(names, /^(sentence|sent|sequence|seq)(id)?$/).map((at) => names[at])[0];
  const known = options.known?.columns?.every((name) => names.includes(name)) ? options.known.columns : undefined;
  const taken = [id, options.index].flatMap((name) => (name === undefined ? [] : namedColumn(table, name, "id")));
  const rest = names.filter((_, at) => at !== tag && !taken.includes(at));
  const words = columnsLike(rest, WORD).map((at) => rest[at]);
  const column = options.column ?? known ?? (words.length > 0 ? words[0] : rest.length === 1 ? rest : undefined);
  if (column === undefined || [column].flat().some((name) => namedColumn(table, name, "column") === tag)) {
    const mend = `Name it with \`column\`, and the hidden states with \`tag\`. ${columnsAre(names)}`;
    throw new InputError("ambiguous", "It is not clear which column was observed.", mend);
  }
  const reading = { ...options, id, column, labels: options.labels ?? "keep" } as const;
  const { observations, notes } = await readObservations(source, reading);
  if (options.id === undefined && id !== undefined)
    notes.push(`Took the column ${quote(String(id))} to tell sequences apart.`);
  const ends = id === undefined ? endsAtGaps(observations) : observations.ends;
  if (id === undefined && options.column === undefined && ends.length === 1) refuseForgottenId(rest);
  if (tag === undefined) return { observations: { ...observations, ends }, notes };
  const tags = await readObservations(source, { ...reading, column: names[tag], as: "symbols", known: undefined });
  return { observations: { ...observations, ends }, tags: { ...tags.observations, ends }, notes };
}

/** Without a header, the first word would be lost as one. */
function requireHeader(table: Records, column: number, asked?: string | number): void {
  const name = table.names[column];
  if (table.names.length < 2 || table.headerLine === undefined || asked === name) return;
  if (TAG.test(simplified(name)) || WORD.test(simplified(name))) return;
  for (const { cells } of table.rows()) {
    if (cells[column] !== name) continue;
    const problem = `${quote(name)} is a tag, so the table seems to have no header.`;
    const mend = "Add a first line that names the columns, such as word and tag.";
    throw new InputError("ambiguous", problem, mend, { line: table.headerLine });
  }
}

/** As in CoNLL, a blank line between rows ends a sentence. */
function endsAtGaps({ lines, ends }: Observed): Int32Array {
  if (!lines) return ends;
  return lines.map((line, step) => (lines[step + 1] === line + 1 ? 0 : step + 1)).filter(Boolean);
}

function conlluOf(lines: string[], file: string, { column = "form", tag = "upos" }: TaggedOptions): Tagged {
  const table = { names: CONLLU, file };
  const [word, state] = [namedColumn(table, `${column}`, "column"), namedColumn(table, tag, "tag")];
  const sentences: { cells: string[]; line: number }[][] = [];
  let isOpen = false;
  for (const [at, line] of lines.entries()) {
    if (line.trim() === "") isOpen = false;
    // A range stands for the words that follow it, and a decimal for one that was not written.
    if (line.trim() === "" || /^#|^\d+[-.]\d/.test(line)) continue;
    const cells = line.trim().split("\t");
    if (cells.length !== CONLLU.length) {
      const problem = `This line has ${counted(cells.length, "field")}, and CoNLL-U has 10.`;
      throw new InputError("bad-shape", problem, "Part them with tabs, and write _ for an empty one.", {
        line: at + 1,
      });
    }
    if (!isOpen || cells[0] === "1") sentences.push([]);
    sentences[sentences.length - 1].push({ cells, line: at + 1 });
    isOpen = true;
  }
  const read = (cell: (cells: string[]) => string | null) =>
    sentences.map((rows) => rows.map(({ cells }) => cell(cells)));
  const where = { file, lines: Int32Array.from(sentences.flat(), ({ line }) => line) };
  const observations = { ...symbolsOf(read((cells) => cells[word].trim())), ...where };
  const tags = symbolsOf(read((cells) => (cells[state] === "_" ? null : cells[state])));
  return { observations, ...(tags.symbols.some(Boolean) && { tags }), notes: [] };
}

function plainOf(lines: string[], file: string): Tagged {
  const sentences = lines.map((line) => line.match(TOKEN) ?? []);
  const where = Int32Array.from(sentences.flatMap((words, at) => words.map(() => at + 1)));
  return {
    observations: { ...symbolsOf(sentences.filter((words) => words.length > 0)), file, lines: where },
    notes: [],
  };
}

function symbolsOf(sequences: (string | null)[][]): SeenSymbols {
  if (sequences.length === 0) throw new InputError("bad-file", "The file holds no words.", "Give some sentences.");
  return asObserved({ sequences }, "symbols");
}
