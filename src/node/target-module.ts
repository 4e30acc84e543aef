import { realpathSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { InputError } from "../core/errors.js";
import type { Plan } from "../mcmc/plan.js";
import { said, shown, type Target } from "../mcmc/target.js";
import { openFile } from "./files.js";

/** The target that a module exports, by name or as its default. This runs the module. */
export async function importTarget(file: string): Promise<Target<unknown>> {
  openFile(file);
  if (!/\.[cm]?[jt]s$/i.test(file)) {
    const mend = "Give an .mjs file that exports parameters and logDensity(x). For draws, use diagnose.";
    throw new InputError("bad-file", "This is not a JavaScript module.", mend, { file });
  }
  try {
    const { default: whole, ...named } = await import(urlOf(file));
    return { ...(typeof whole === "object" && whole), ...named };
  } catch (error) {
    const mend = error instanceof SyntaxError ? "Run node --check on it to see the place." : "Mend it.";
    const where = { file, line: lineIn(file, error) };
    throw new InputError("bad-file", `The module could not be loaded: ${said(error)}.`, mend, where);
  }
}

/** An error from a module's target, with the file, and the line if its own code threw. */
export function locatedIn(file: string, error: unknown): unknown {
  // A module that imports the library has another copy of the class than the command has.
  if ((error as Error)?.name !== "InputError") return error;
  const { code, problem, mend, cause } = error as InputError;
  return new InputError(code, problem, mend, /^`/.test(problem) ? {} : { file, line: lineIn(file, cause) });
}

/** Where one step takes the first chain. Two loads of a module that differ here are not one model. */
export function fingerprintOf({ begin, problem }: Plan<unknown>): string {
  const { walk, stepper } = begin(0);
  stepper.step();
  return `${problem.target.logDensity && walk.logDensity} ${shown(walk.state)}`;
}

function urlOf(file: string): string {
  return pathToFileURL(realpathSync(file)).href;
}

function lineIn(file: string, error: unknown): number | undefined {
  const after = String((error as Error)?.stack).split(`${urlOf(file)}:`)[1];
  return after ? Number.parseInt(after, 10) || undefined : undefined;
}
