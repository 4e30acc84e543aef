import { choice, text } from "./option.js";

/** What any table may need to be read: the flags for `TableOptions`. */
export const tableOptions = {
  sheet: text("the sheet of a workbook, by name or position", "SHEET"),
  decimal: choice("the decimal mark, where 1.200 could be thousands", ["point", "comma"]),
  encoding: text("the encoding of the text (default: UTF-8)", "NAME"),
};
