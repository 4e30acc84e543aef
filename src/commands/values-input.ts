import type { PerState } from "../chain/start.js";
import { InputError } from "../core/errors.js";
import { readValues } from "../io/values.js";
import type { Input } from "./command.js";
import { assignments } from "./option.js";

/** The remaining arguments as a value for each state: `STATE=VALUE` pairs, or one table. `name` is a plural. */
export function valuesInput(name: string, help: string): Input<PerState> {
  return {
    help,
    many: true,
    async read(words, options, open) {
      if (words.length === 0)
        throw new InputError(
          "bad-option",
          `No ${name} are given.`,
          "After the model, give STATE=VALUE pairs or a file.",
        );
      const isFile = words.length === 1 && !words[0].includes("=");
      return {
        value: isFile ? await readValues(await open(words[0]), options) : assignments(words, name, "STATE=VALUE"),
      };
    },
  };
}
