import assert from "node:assert/strict";
import { InputError, toRows, transitionMatrix } from "ergodic";
import { readChain } from "ergodic/io";
import { zipSync } from "fflate";
import { assertClose } from "./support.js";

export const source = (content, name = "model") => ({ name, bytes: Buffer.from(content) });

export const read = (content, { name, ...options } = {}) => readChain(source(content, name), options);

export function assertChain(chain, rows, names, relative = 1e-15) {
  assert.deepEqual(chain.states.names, names);
  assertClose(toRows(transitionMatrix(chain)), rows, relative);
}

export async function assertUnread(content, message, options) {
  await assert.rejects(read(content, options), (error) => {
    assert.ok(error instanceof InputError, error);
    assert.match(error.message, message);
    return true;
  });
}

/** A workbook whose sheets hold these rows. A cell that starts with `>` or `t=` is the XML of the cell's rest. */
export function workbook(sheets) {
  const names = Object.keys(sheets);
  const cell = (value, row, column) => {
    const text = /^(>|t=)/.test(value) ? value : `t="inlineStr"><is><t>${value}</t></is>`;
    const rest = typeof value === "number" ? `><v>${value.toExponential(16)}</v>` : text;
    return `<c r="${String.fromCharCode(65 + column)}${row + 1}" ${rest}</c>`;
  };
  const rowsOf = (rows) =>
    rows.map((cells, row) => `<row r="${row + 1}">${cells.map((each, at) => cell(each, row, at)).join("")}</row>`);
  const type = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const files = {
    "xl/workbook.xml": `<workbook xmlns:r="${type}"><sheets>${names.map((name, at) => `<sheet name="${name}" r:id="r${at}"/>`).join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${names.map((_, at) => `<Relationship Id="r${at}" Type="${type}/worksheet" Target="worksheets/${at}.xml"/>`).join("")}</Relationships>`,
    ...Object.fromEntries(
      names.map((name, at) => [
        `xl/worksheets/${at}.xml`,
        `<worksheet><sheetData>${rowsOf(sheets[name]).join("")}</sheetData></worksheet>`,
      ]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, Buffer.from(xml)])), {
    mtime: "2024-01-01",
  });
}
