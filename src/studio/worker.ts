import jobs from "studio:jobs";
import { AccuracyError, InputError } from "../core/errors.js";
import type { Outcome, Request } from "./engine.js";

addEventListener("message", async ({ data: { page, job, input } }: MessageEvent<Request>) => {
  try {
    postMessage({ value: await jobs.get(page)?.[job](input) } satisfies Outcome<unknown>);
  } catch (error) {
    const { code, where } = error instanceof InputError ? error : ({} as Partial<InputError>);
    if (!code && !(error instanceof AccuracyError)) console.error(error);
    postMessage({ failure: { message: (error as Error).message, code, where } } satisfies Outcome<unknown>);
  }
});
