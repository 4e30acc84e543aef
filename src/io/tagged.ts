import { InputError } from "../core/errors.js";
import { asObserved, type Observed, type SeenSymbols } from "../core/observations.js";
import { counted, quote } from "../core/words.js";
import { withChanges } from "./changes.js";
import { knownColumns, type ObservationOptions, readObservations } from "./observations.js";
import { opened } from "./opening.js";
import { columnsAre, columnsLike, namedColumn, type Records, readRecords } from "./records.js";
import { endingOf, type Source } from "./source.js";
import { isNumeric, ragged, simplified } from "./table/cells.js";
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
const SAMPLE_LINES = 1000;
const [TAG, WORD] = [/^(tags?|u?pos|label|state|regime)$/, /^(word|token|form)$/];

/** Between tabs, a quotation mark alone is a word, and opens no cell. */
const LONE_QUOTE = /(?<=^|\t)"(?=\t)|(?<=\t)"$/gm;

/** A number, an abbreviation with stops, a clitic such as n't or 's, a word, or any other mark. */
const TOKEN =
  /\p{N}+(?:[.,:]\p{N}+)+|(?:\p{L}\.){2,}|\p{L}+?(?=n['’]t\b)|n['’]t\b|(?<=\p{L})['’](?:s|d|m|ll|re|ve)\b|[\p{L}\p{M}\p{N}]+|\S/giu;

/**
 * Sequences with their hidden states, from CoNLL-U, a table, or CoNLL's columns without a header. A `.txt` file without
 * `column` or `tag` is plain text with a sentence on each line, whose words may be tagged as in `Dogs/NOUN`.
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
    if (!isConllu && !/^(tsv|txt|conll|tab)$/.test(ending)) return tableOf(whole, options);
    const text = decode(await toUtf8(whole.bytes, options.encoding));
    const lines = text.split(/\r\n?|\n/);
    if (isConllu) return conlluOf(lines, source.name, options);
    if (isPlain) return plainOf(lines, source.name);
    const bytes = () => new TextEncoder().encode(text.replace(LONE_QUOTE, '""""'));
    return (
      bareColumnsOf(lines, source.name, options) ??
      tableOf({ ...whole, bytes: bytes() }, { ...options, encoding: undefined })
    );
  });
}

async function tableOf(source: Source, { tag: asked, ...options }: TaggedOptions): Promise<Tagged> {
  const table = await readRecords(source, options);
  const { names } = table;
  const [tag, rival] = asked === undefined ? columnsLike(names, TAG) : [namedColumn(table, asked, "tag")];
  if (rival !== undefined) {
    const problem = `Both ${quote(names[tag])} and ${quote(names[rival])} could hold the tags.`;
    throw new InputError("ambiguous", problem, "Name one with `tag`.");
  }
  requireHeader(table, tag ?? names.length - 1, asked);
  const id =
    options.id ??
    names.find((name) => name === options.known?.id) ??
    columnsLike(names, /^(sentence|sent|sequence|seq)(id|#|no|num|number|idx)?$/).map((at) => names[at])[0];
  const places = knownColumns(names, options.known);
  const known = places?.includes(-1) ? undefined : places?.map((at) => names[at]);
  const taken = [id, options.index].flatMap((name) => (name === undefined ? [] : namedColumn(table, name, "id")));
  const rest = names.filter((_, at) => at !== tag && !taken.includes(at));
  const words = columnsLike(rest, WORD).map((at) => rest[at]);
  const column = options.column ?? known ?? (words.length > 0 ? words[0] : rest.length === 1 ? rest : undefined);
  if (column === undefined || [column].flat().some((name) => namedColumn(table, name, "column") === tag)) {
    const mend = `Name it with \`column\`, and the hidden states with \`tag\`. ${columnsAre(names)}`;
    throw new InputError("ambiguous", "It is not clear which column was observed.", mend);
  }
  const reading = { ...options, id, column, labels: options.labels ?? "keep", changes: "none" } as const;
  const { observations: levels, notes } = await readObservations(source, reading);
  if (options.id === undefined && id !== undefined)
    notes.push(`Took the column ${quote(String(id))} to tell sequences apart.`);
  const ends = id === undefined ? endsAtGaps(levels) : levels.ends;
  if (id === undefined && options.column === undefined && ends.length === 1) refuseForgottenId(rest);
  const observations = withChanges({ ...levels, ends }, options, notes);
  if (tag === undefined) return { observations, notes };
  const tags = await readObservations(source, { ...reading, column: names[tag], as: "symbols", known: undefined });
  return { observations, tags: { ...tags.observations, ends }, notes };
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

/** A word, its tag if it has one, and its line. */
type Token = [word: string, tag: string | null, line: number];

function conlluOf(lines: string[], file: string, { column = "form", tag = "upos" }: TaggedOptions): Tagged {
  const table = { names: CONLLU, file };
  const [word, state] = [namedColumn(table, `${column}`, "column"), namedColumn(table, tag, "tag")];
  const sentences: Token[][] = [[]];
  for (const [at, line] of lines.entries()) {
    if (line.trim() === "" || line.startsWith("1\t")) sentences.push([]);
    // A range stands for the words that follow it, and a decimal for one that was not written.
    if (line.trim() === "" || /^#|^\d+[-.]\d/.test(line)) continue;
    const cells = line.trim().split("\t");
    if (cells.length !== CONLLU.length) {
      const problem = `This line has ${counted(cells.length, "field")}, and CoNLL-U has 10.`;
      throw new InputError("bad-shape", problem, "Part them with tabs, and write _ for an empty one.", {
        line: at + 1,
      });
    }
    sentences[sentences.length - 1].push([cells[word].trim(), cells[state] === "_" ? null : cells[state], at + 1]);
  }
  return taggedOf(sentences, file);
}

/** CoNLL's older form has a word and its tags on each line. It shows by a first line whose last field comes again. */
function bareColumnsOf(lines: string[], file: string, options: TaggedOptions): Tagged | undefined {
  const fieldsOf = (line: string) =>
    line.startsWith("-DOCSTART-")
      ? []
      : line
          .trim()
          .split(line.includes("\t") ? "\t" : / +/)
          .filter(Boolean);
  const [first = [], ...below] = lines
    .slice(0, SAMPLE_LINES)
    .map(fieldsOf)
    .filter(({ length }) => length > 0);
  const isName = (field: string) =>
    TAG.test(simplified(field)) || WORD.test(simplified(field)) || field === options.tag;
  const isBare = first.length > 1 && !isNumeric(first[0]) && !first.some(isName) && options.id === undefined;
  if (!isBare || !below.some((fields) => fields.at(-1) === first.at(-1))) return undefined;
  if (first.length > 2 && options.tag === undefined) {
    const problem = `The lines have ${first.length} fields and no header, so it is not clear which holds the tags.`;
    throw new InputError("ambiguous", problem, "Give its position from 1 with `tag`.");
  }
  const table = { names: first.map((_, at) => String(at + 1)), file };
  const [word, tag] = [
    namedColumn(table, `${options.column ?? 1}`, "column"),
    namedColumn(table, options.tag ?? 2, "tag"),
  ];
  const sentences: Token[][] = [[]];
  for (const [at, line] of lines.entries()) {
    const cells = fieldsOf(line);
    if (cells.length === 0) sentences.push([]);
    else if (cells.length === first.length) sentences[sentences.length - 1].push([cells[word], cells[tag], at + 1]);
    else throw ragged({ cells, line: at + 1, marked: false }, first.length);
  }
  return taggedOf(sentences, file, [`Read the words from field ${word + 1}, and their tags from field ${tag + 1}.`]);
}

function plainOf(lines: string[], file: string): Tagged {
  const piecesOf = (line: string): string[] => line.match(/\S+/g) ?? [];
  const sample = lines.slice(0, SAMPLE_LINES).flatMap(piecesOf);
  const isJoinedBy = (mark: string) => (piece: string) => piece.slice(1, -1).includes(mark);
  const mark = ["/", "_"].find((each) => sample.filter(isJoinedBy(each)).length > 0.9 * sample.length);
  if (!mark)
    return taggedOf(
      lines.map((line, at) => (line.match(TOKEN) ?? []).map((word): Token => [word, null, at + 1])),
      file,
    );
  const parted = (piece: string, line: number): Token => {
    const at = piece.lastIndexOf(mark, piece.length - 2);
    if (at > 0) return [piece.slice(0, at), piece.slice(at + 1), line];
    throw new InputError(
      "bad-label",
      `${quote(piece)} has no tag, and the other words have.`,
      `Write it as word${mark}TAG.`,
      { line },
    );
  };
  const sentences = lines.map((line, at) => piecesOf(line).map((piece) => parted(piece, at + 1)));
  return taggedOf(sentences, file, [`Read each word with its tag, as word${mark}TAG.`]);
}

function taggedOf(sentences: Token[][], file: string, notes: string[] = []): Tagged {
  const filled = sentences.filter(({ length }) => length > 0);
  if (filled.length === 0) throw new InputError("bad-file", "The file holds no words.", "Give some sentences.");
  const [words, tags] = [0, 1].map((part) =>
    asObserved({ sequences: filled.map((tokens) => tokens.map((token) => token[part])) }, "symbols"),
  );
  const lines = Int32Array.from(filled.flat(), (token) => token[2]);
  return { observations: { ...words, file, lines }, ...(tags.symbols.some(Boolean) && { tags }), notes };
}
