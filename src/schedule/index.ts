export { type Amounts, type Cohort, type CohortOptions, cohort, type Outcome } from "./cohort.js";
export { type Comparison, compareCohorts } from "./compare.js";
export { evolve, path } from "./evolve.js";
export { fit, type ScheduleFit, type ScheduleFitOptions } from "./fit.js";
export { flatten } from "./flatten.js";
export { hit, type ScheduleHit, type ScheduleHitOptions } from "./hit.js";
export type { Each } from "./log-periods.js";
export { type Changing, type Schedule, type ScheduleOptions, schedule } from "./model.js";
export { simulate, simulateStream } from "./simulate.js";
