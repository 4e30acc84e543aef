import { InputError } from "../core/errors.js";
import { badValue, numberBetween, numberFrom, wholeNumber } from "../core/options.js";
import { counted, grouped } from "../core/words.js";
import { type Fraction, isFraction } from "../exact/fraction.js";
import { rationals, type Scalar, toNumber } from "../linalg/arithmetic.js";

/** Poisson arrivals, served in the order that they came. All rates and times are in one unit of time. */
export interface QueueModel {
  /** Arrivals per unit of time. With `population`, the rate of each member that is not in the system. */
  arrival: Scalar;
  /** Services per unit of time, by one busy server. */
  service?: Scalar;
  /** In place of `service`: the mean time that one takes. */
  serviceTime?: Scalar;
  /** The standard deviation of a service time over its mean: 0 is a fixed time, and the default of 1 an exponential one. */
  variation?: number;
  /** The default is 1. */
  servers?: number;
  /** The most customers in the system, with those in service. Others are turned away. */
  capacity?: number;
  /** In place of `capacity`: the most who can wait. With 0 this is Erlang's loss system. */
  room?: number;
  /** How many customers there are in all, such as machines that can break. */
  population?: number;
  /** The mean of the exponential time after which a waiting customer gives up (Erlang A). */
  patience?: Scalar;
}

export const MODEL_KEYS = [
  "arrival",
  "service",
  "serviceTime",
  "variation",
  "servers",
  "capacity",
  "room",
  "population",
  "patience",
] as const;

/** A checked model. A limit that was not given is infinite. */
export interface Station {
  arrival: number;
  service: number;
  /** `arrival / service`, from the decimals as they were written, so that its distance from `servers` has all its digits. */
  offered: Fraction;
  variation: number;
  servers: number;
  capacity: number;
  population: number;
  /** The rate at which each waiting customer gives up. */
  abandon: number;
}

export const MOST_SERVERS = 1e9;
/** Rates this far from 1 leave room for their products in a double. */
const [LEAST_RATE, MOST_RATE] = [1e-50, 1e50];
const MOST_VARIATION = 100;
/** A load this near to 1 is 1, but for the rounding of a rate such as 5/3. */
const BLUR = 1e-13;

export function stationOf(model: QueueModel): Station {
  exclusive(model, "service", "serviceTime");
  exclusive(model, "capacity", "room");
  if (model.service === undefined && model.serviceTime === undefined) {
    const mend = "Give the rate at which one server serves, or the mean time that it takes as `serviceTime`.";
    throw new InputError("bad-option", "`service` is missing.", mend);
  }
  const arrival = amountOf(model.arrival, "arrival", true);
  const service =
    model.service === undefined
      ? rationals.divide(rationals.one, amountOf(model.serviceTime, "serviceTime"))
      : amountOf(model.service, "service");
  const servers = wholeNumber(model.servers ?? 1, "servers", 1, MOST_SERVERS);
  const limit = (option: "capacity" | "room" | "population", least: number) =>
    (model[option] ?? Infinity) === Infinity ? Infinity : wholeNumber(model[option], option, least, 1e15);
  const capacity = Math.min(limit("capacity", 1), servers + limit("room", 0));
  if (capacity < servers) {
    const problem = `\`capacity\` is ${grouped(capacity)}, which is less than the ${counted(servers, "server")}.`;
    throw new InputError("bad-option", problem, "Count those in service too, or give the places to wait as `room`.");
  }
  return {
    arrival: toNumber(arrival),
    service: toNumber(service),
    offered: rationals.divide(arrival, service),
    variation: numberFrom(model.variation ?? 1, "variation", 0, MOST_VARIATION),
    servers,
    capacity,
    population: limit("population", 1),
    abandon: (model.patience ?? Infinity) === Infinity ? 0 : 1 / toNumber(amountOf(model.patience, "patience")),
  };
}

/** Nothing but the servers keeps this queue short. */
export function isUnlimited({ capacity, population, abandon }: Station): boolean {
  return capacity === Infinity && population === Infinity && abandon === 0;
}

/** The mean number of idle servers in an unlimited queue. */
export function spareOf({ servers, offered }: Station): number {
  return toNumber({ n: BigInt(servers) * offered.d - offered.n, d: offered.d });
}

/** The fewest servers with which the queue does not grow for ever. */
export function fewestStable(station: Station): number {
  return isUnlimited(station) ? Math.floor(toNumber(station.offered) * (1 + BLUR)) + 1 : 1;
}

export function requireStable(station: Station, mend = "or limit it with `capacity` or `patience`"): void {
  const [{ servers, offered }, fewest] = [station, fewestStable(station)];
  if (servers >= fewest) return;
  const load = Number((toNumber(offered) / servers).toPrecision(6));
  const problem = `The load is ${load} on ${counted(servers, "server")}: at 1 or more, the queue grows without limit.`;
  throw new InputError(
    "not-applicable",
    problem,
    `It needs at least ${counted(fewest, "server")}; give those, ${mend}.`,
  );
}

/** A rate or a time, exactly as it was written. */
export function amountOf(value: Scalar | undefined, option: string, mayBeZero = false): Fraction {
  const size = isFraction(value) ? toNumber(value) : value;
  if (mayBeZero && size === 0) return rationals.zero;
  if (typeof size !== "number" || !(size > 0))
    throw badValue(size, option, mayBeZero ? "0 or more" : "a number above 0");
  numberBetween(size, option, LEAST_RATE, MOST_RATE);
  return rationals.from(value as Scalar);
}

function exclusive(model: QueueModel, one: keyof QueueModel, other: keyof QueueModel): void {
  if (model[one] === undefined || model[other] === undefined) return;
  throw new InputError("bad-option", `\`${one}\` and \`${other}\` say the same thing.`, "Give one of them.");
}
