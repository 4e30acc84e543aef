export type { Measures } from "./measures.js";
export { type Network, type NetworkStation, network } from "./network.js";
export { type Queue, type QueueOptions, queue } from "./queue.js";
export { type Estimates, type QueueSimulation, type SimulateOptions, simulate } from "./simulate.js";
export {
  type Goals,
  type Period,
  type Roster,
  type Staffing,
  type StaffingNearby,
  type StaffOptions,
  staff,
  staffPeriods,
} from "./staff.js";
export type { QueueModel } from "./station.js";
