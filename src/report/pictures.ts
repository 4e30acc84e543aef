// What a command's `describe` may draw. It is loaded only for an HTML report.
import { type Chain, inDoubles } from "../chain/model.js";
import { AccuracyError, InputError } from "../core/errors.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { countEntries } from "../linalg/matrix.js";
import type { Figure } from "./figure.js";
import { SMALL, VIEWS, type ViewName, type ViewOptions } from "./views.js";

export * from "./decision-figures.js";
export * from "./draw-figures.js";
export * from "./field-figures.js";
export * from "./figures.js";
export * from "./hidden-figures.js";
export * from "./poisson-figures.js";
export * from "./queue-figures.js";
export * from "./track.js";

/** Past these, a heat map tells more than a diagram that has shrunk to fit a page. */
const [CLEAR_STATES, CLEAR_MOVES] = [40, 100];

/** The diagram of a small chain, and the heat map of a larger one. */
export function overview(model: Chain<Scalar>): Figure | undefined {
  const isClear = model.states.size <= CLEAR_STATES && countEntries(model.moves) <= CLEAR_MOVES && !model.restart;
  return attempt(isClear ? "diagram" : "heatmap", model, {});
}

/** A picture that takes solves of its own, which a report pays for only on a small chain. */
export function extra(view: ViewName, model: Chain<Scalar>, options: ViewOptions = {}): Figure | undefined {
  return model.states.size <= SMALL ? attempt(view, model, options) : undefined;
}

/** A picture that does not apply, or is out of reach, must not cost the report. */
function attempt(view: ViewName, model: Chain<Scalar>, options: ViewOptions): Figure | undefined {
  try {
    return VIEWS[view].figure(inDoubles(model), options);
  } catch (error) {
    if (error instanceof InputError || error instanceof AccuracyError) return undefined;
    throw error;
  }
}
