import { language } from "../../settings.js";
import { engine, good } from "./state.js";

/** The two results that several parts of the page show. */
export function useOverview() {
  const { source, damping, from } = good.value;
  return engine.useJob("overview", { source, damping, from, language: language.value });
}

export function useHitting() {
  const { source, damping, from, to } = good.value;
  return engine.useJob("hitting", { source, damping, from, to });
}

export type OverviewJob = ReturnType<typeof useOverview>;
export type Overview = NonNullable<OverviewJob["value"]>;
export type HittingJob = ReturnType<typeof useHitting>;
