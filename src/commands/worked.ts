import type { Step } from "../chain/explain.js";
import { InputError } from "../core/errors.js";
import type { Chunks } from "../io/source.js";
import { type Block, section } from "../report/blocks.js";
import { renderSteps, STEP_FORMATS } from "../report/steps.js";
import { choice, flag } from "./option.js";

export const explainOptions = {
  explain: flag("show the worked steps, in fractions (up to 12 states)"),
  format: choice("print only the worked steps, in this form", STEP_FORMATS),
};

type Format = ReturnType<typeof explainOptions.format.parse>;

export function workedSection({ steps }: { steps?: Step[] }): Block | undefined {
  return section("Worked solution", [steps && { kind: "steps", steps }]);
}

/** The steps alone, as a document, if `format` asks for that. */
export function workedDocument({ steps }: { steps?: Step[] }, { format }: { format?: Format }): Chunks | undefined {
  if (format === undefined) return undefined;
  if (!steps) throw new InputError("bad-option", "`format` is the form of the worked steps.", "Add `explain`.");

  return [renderSteps(steps, format)];
}
