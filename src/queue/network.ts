import { atPlace } from "../chain/draft.js";
import { labelled } from "../chain/names.js";
import { outlookOf } from "../chain/outlook.js";
import { InputError } from "../core/errors.js";
import { type Labels, labelOf, maskOf, type State, selectOne } from "../core/labels.js";
import { badValue, checkKeys } from "../core/options.js";
import { quote } from "../core/words.js";
import { doubles, type Scalar, toNumber } from "../linalg/arithmetic.js";
import { collect } from "../linalg/rearrange.js";
import { withSolver } from "../linalg/solver/solve.js";
import { theoryOf } from "./measures.js";
import { amountOf, type QueueModel, requireStable, stationOf } from "./station.js";

export interface NetworkStation extends Pick<QueueModel, "service" | "serviceTime" | "servers"> {
  station: State;
  /** The rate of arrivals from outside. The default is 0. */
  arrival?: Scalar;
  /** The chance of going on to each station after service. With what is left, the customer leaves. */
  routes?: Readonly<Record<string, number>> | ReadonlyMap<State, number>;
}

export interface Network {
  stations: Labels;
  /** For each station: the rate of all its arrivals, and how often a customer comes to it. */
  flow: Float64Array;
  visits: Float64Array;
  utilization: Float64Array;
  meanInSystem: Float64Array;
  meanInQueue: Float64Array;
  /** On each visit. */
  meanWait: Float64Array;
  waitProbability: Float64Array;
  /** For the whole network. */
  throughput: number;
  meanInNetwork: number;
  meanTimeInNetwork: number;
  /** The busiest station, and the factor on all arrivals at which it is full. */
  bottleneck: string;
  headroom: number;
}

/** Routes that sum to 1 within this leave nobody over. */
const ROUNDING = 1e-12;
const [LEAVES, TRAPPED] = [1, 2];

/**
 * An open network of M/M/c stations in the long run. By Jackson's theorem each is a queue of its own, at the flow
 * that the routes bring it.
 *
 * @example
 * const shop = network([
 *   { station: "make", arrival: 1, service: 4, routes: { test: 1 } },
 *   { station: "test", service: 3, routes: { make: 0.5 } },
 * ]);
 * shop.flow; // => [2, 2]
 * shop.meanTimeInNetwork; // => 3
 *
 * @throws {InputError} if a station is overloaded, which says how many servers it needs, or customers cannot leave.
 */
export function network(given: readonly NetworkStation[]): Network {
  if (!Array.isArray(given) || given.length === 0) throw badValue(undefined, "stations", "a list of one or more");
  for (const each of given)
    checkKeys("network", each, ["station", "arrival", "service", "serviceTime", "servers", "routes"]);
  const stations = labelled(given.map(({ station }) => station));
  const each = <T>(work: (station: NetworkStation, at: number) => T): T[] =>
    given.map((station, at) => atPlace({ row: labelOf(stations, at) }, () => work(station, at)));
  const outside = each(({ arrival = 0 }) => toNumber(amountOf(arrival, "arrival", true)));
  const throughput = doubles.sum(outside);
  if (throughput === 0)
    throw new InputError("bad-number", "Nobody enters the network.", "Give a station an arrival rate.");
  const routes = each((station) => routesOf(station, stations));
  const visits = visitsOf(
    stations,
    routes,
    outside.map((rate) => rate / throughput),
  );
  const flow = visits.map((count) => count * throughput);
  const measures = each(({ service, serviceTime, servers }, at) => {
    const station = stationOf({ arrival: flow[at] < 1e-49 ? 0 : flow[at], service, serviceTime, servers });
    requireStable(station, "or send it less");
    return theoryOf(station).measures;
  });
  const column = (key: keyof Network & keyof (typeof measures)[number]) =>
    Float64Array.from(measures, (row) => row[key]);
  const [utilization, meanInSystem] = [column("utilization"), column("meanInSystem")];
  const busiest = utilization.reduce((best, load, at) => (load > utilization[best] ? at : best), 0);
  const meanInNetwork = doubles.sum(meanInSystem);
  return {
    stations,
    flow,
    visits,
    utilization,
    meanInSystem,
    meanInQueue: column("meanInQueue"),
    meanWait: column("meanWait"),
    waitProbability: column("waitProbability"),
    throughput,
    meanInNetwork,
    meanTimeInNetwork: meanInNetwork / throughput,
    bottleneck: labelOf(stations, busiest),
    headroom: 1 / utilization[busiest],
  };
}

type Route = [to: number, chance: number];

/** The last leads outside, which is one more state after the stations. */
function routesOf({ routes = {} }: NetworkStation, stations: Labels): Route[] {
  const pairs = routes instanceof Map ? [...routes] : Object.entries(routes);
  const inside = pairs.map(([to, chance]): Route => {
    if (Number.isFinite(chance) && chance >= 0 && chance <= 1) return [selectOne(stations, to, "A route"), chance];
    const problem = `The chance of going on to ${quote(String(to))} is ${chance}.`;
    throw new InputError("bad-number", problem, "Give a number from 0 to 1.");
  });
  const total = doubles.sum(inside.map(([, chance]) => chance));
  if (total <= 1 + ROUNDING) return [...inside, [stations.size, total < 1 - ROUNDING ? 1 - total : 0]];
  const problem = `The chances of the routes sum to ${Number(total.toPrecision(13))}, which is more than 1.`;
  throw new InputError("bad-sum", problem, "Make them sum to 1, less the chance of leaving the network.");
}

/** The traffic equations: the mean visits of a chain that ends outside. */
function visitsOf(stations: Labels, routes: Route[][], entering: number[]): Float64Array {
  const { size } = stations;
  const moves = collect(new Float64Array(), size + 1, size + 1, (put) => {
    for (const [from, row] of routes.entries()) for (const [to, chance] of row) if (to !== from) put(from, to, chance);
  });
  const exit = maskOf(size + 1, [size]);
  const { marks, systemWhere } = outlookOf(moves, exit, exit, () => TRAPPED);
  const trapped = marks.indexOf(TRAPPED);
  if (trapped >= 0) {
    const mend = "Let the routes of some station after it sum to less than 1.";
    throw new InputError("bad-sum", "Customers who come here never leave the network.", mend, {
      row: labelOf(stations, trapped),
    });
  }
  const system = systemWhere((found) => found === LEAVES);
  return withSolver(system, {}, (solver) => solver.left(Float64Array.from([...entering, 0]), "most")).x.slice(0, size);
}
