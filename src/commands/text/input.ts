import { InputError } from "../../core/errors.js";
import { readText, readTextModel } from "../../io/text-model.js";
import { SPLITS, type TextModel } from "../../text/model.js";
import type { Input } from "../command.js";
import { choice, text } from "../option.js";

export const textFiles: Input<string[]> = {
  help: "text files, or - for standard input",
  many: true,
  options: { encoding: text("the encoding of the text (default: UTF-8)", "NAME") },
  async read(files, { encoding }, open) {
    if (files.length === 0)
      throw new InputError("bad-option", "No text is given.", "Name a file, or - for standard input.");
    const value: string[] = [];
    for (const file of files) value.push(await readText(await open(file), { encoding: encoding as string }));
    return { value };
  },
};

export const textModelFile: Input<TextModel> = {
  help: "a model that text train wrote",
  read: async ([file], _options, open) => ({ value: await readTextModel(await open(file)) }),
};

export const splitOption = (usual: string) => choice(`what a passage is (default: ${usual})`, SPLITS);
