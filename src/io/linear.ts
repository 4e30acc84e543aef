import { type FullModel, type LinearModel, linearModel } from "../kalman/model.js";
import { FORMAT, readSavedModel } from "./saved.js";
import type { Source } from "./source.js";

/** The model in a JSON file of kind `linear`. */
export function readLinearModel(source: Source): Promise<FullModel> {
  return readSavedModel(source, "linear", (saved) => linearModel(saved as unknown as LinearModel));
}

/** A model as JSON, a line for each key. */
export function writeLinearModel(model: LinearModel): string[] {
  const members = Object.entries({ format: FORMAT, ...linearModel(model) });
  return [`{\n${members.map(([key, value]) => `  "${key}": ${JSON.stringify(value)}`).join(",\n")}\n}\n`];
}
