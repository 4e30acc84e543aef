import type { Fraction } from "../exact/fraction.js";
import { type ReadSchedule, type ReadScheduleOptions, readSchedule } from "../io/schedule/read.js";
import type { Scalar } from "../linalg/arithmetic.js";
import { openFile } from "./files.js";

type Paths = string | readonly string[];

/**
 * The schedule in one file, or in several that hold a period each. See `readSchedule`.
 *
 * @example
 * (await loadSchedule("examples/seasons.csv")).schedule.periods; // => ["winter", "spring", "summer", "autumn"]
 */
export function loadSchedule(
  paths: Paths,
  options: ReadScheduleOptions & { exact: true },
): Promise<ReadSchedule<Fraction>>;
export function loadSchedule(paths: Paths, options?: ReadScheduleOptions & { exact?: false }): Promise<ReadSchedule>;
export function loadSchedule(paths: Paths, options?: ReadScheduleOptions): Promise<ReadSchedule<Scalar>>;
export async function loadSchedule(paths: Paths, options?: ReadScheduleOptions): Promise<ReadSchedule<Scalar>> {
  return readSchedule(
    [paths].flat().map((path) => openFile(path)),
    options,
  );
}
