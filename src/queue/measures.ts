import { lazy } from "../core/cache.js";
import { InputError } from "../core/errors.js";
import { toNumber } from "../linalg/arithmetic.js";
import { type Census, censusOf, expectation } from "./birth-death.js";
import { gammaWaitExceeds } from "./gamma-wait.js";
import { isUnlimited, type Station, spareOf } from "./station.js";
import { servedOf, stagedLaw, type WaitingLaw } from "./waiting.js";

/** A queue in the long run. */
export interface Measures {
  /** The share of the time that a server is busy. */
  utilization: number;
  meanInSystem: number;
  meanInQueue: number;
  /** The time in the queue, until service starts or the customer gives up, of those admitted. */
  meanWait: number;
  /** The same with the service. */
  meanTimeInSystem: number;
  /** The share of those admitted who find every server busy. */
  waitProbability: number;
  /** The share of all arrivals who are turned away. */
  blockingProbability: number;
  /** The share of all arrivals who give up while they wait. */
  abandonProbability: number;
  /** Services per unit of time. */
  throughput: number;
  /** With `patience`: the mean wait of those who are served, or the average speed of answer. */
  meanWaitOfServed?: number;
  /** With `within`: the share of all arrivals whose service starts within that time. */
  serviceLevel?: number;
}

export interface Theory {
  measures: Measures;
  law: WaitingLaw;
  /** There is none for M/G/1, where it depends on more than the variation. */
  census?: Census;
}

/** Whether the formulas hold for this station's service times. Where nobody can wait, only their mean matters. */
export function hasTheory(station: Station): boolean {
  return station.variation === 1 || nobodyWaits(station) || (station.servers === 1 && isUnlimited(station));
}

/** The station must be stable. Numbers whose chance is `negligible` beside the likeliest are left out, to save time. */
export function theoryOf(station: Station, within?: number, negligible?: number): Theory {
  if (!hasTheory(station)) {
    const problem =
      "With a `variation` other than 1 there is an exact formula only for one server and no limits, or for no waiting room.";
    throw new InputError("not-applicable", problem, "Simulate this queue: ergodic queue simulate, or simulate().");
  }
  const solve = !isUnlimited(station) ? limited : station.variation === 1 ? erlangC : pollaczekKhinchine;
  const { admitted, ...theory } = solve(station, negligible);
  if (within !== undefined) theory.measures.serviceLevel = admitted * theory.law.servedBy(within);
  return theory;
}

/** `admitted` is the share of arrivals who are let in. */
type Solved = Theory & { admitted: number };

function nobodyWaits({ servers, capacity, population }: Station): boolean {
  return Math.min(capacity, population) <= servers;
}

function erlangC(station: Station, negligible?: number): Solved {
  const [census, spare] = [censusOf(station, negligible), spareOf(station)];
  const waiting = (census.probabilities[station.servers - census.first] ?? 0) + census.beyond;
  const atOnce = expectation(census, (count) => Number(count < station.servers));
  const decay = spare * station.service;
  const law: WaitingLaw = {
    exceeds: (time) => waiting * Math.exp(-decay * time),
    servedBy: (time) => Math.min(1, atOnce - waiting * Math.expm1(-decay * time)),
  };
  return { measures: lossless(station, waiting, waiting / decay), law, census, admitted: 1 };
}

function pollaczekKhinchine(station: Station): Solved {
  const { service, variation } = station;
  const [load, idle] = [toNumber(station.offered), spareOf(station)];
  const exceeds = (time: number) => gammaWaitExceeds(load, idle, variation, time * service);
  const meanWait = (load * (1 + variation ** 2)) / (2 * idle * service);
  const law: WaitingLaw = { exceeds, servedBy: (time) => 1 - exceeds(time) };
  return { measures: lossless(station, load, meanWait), law, admitted: 1 };
}

/** Little's law gives the rest, if everyone is served. */
function lossless(
  { arrival, service, offered, servers }: Station,
  waitProbability: number,
  meanWait: number,
): Measures {
  return {
    utilization: toNumber(offered) / servers,
    meanInSystem: arrival * meanWait + toNumber(offered),
    meanInQueue: arrival * meanWait,
    meanWait,
    meanTimeInSystem: meanWait + 1 / service,
    waitProbability,
    blockingProbability: 0,
    abandonProbability: 0,
    throughput: arrival,
  };
}

function limited(station: Station, negligible?: number): Solved {
  const { service, servers, capacity, population, abandon } = station;
  const census = censusOf(station, negligible);
  const { first, probabilities } = census;
  // What arrivals see. Members of a population arrive more often when few of them are inside.
  const pressure = (count: number) => (population === Infinity ? 1 : population - count);
  let [free, delayed, blocked, busy, meanInQueue] = [0, 0, 0, 0, 0];
  for (let count = first; count < first + probabilities.length; count++) {
    const chance = probabilities[count - first];
    if (count < servers) free += chance * pressure(count);
    else if (count < capacity) delayed += chance * pressure(count);
    else blocked += chance * pressure(count);
    busy += chance * Math.min(count, servers);
    meanInQueue += chance * Math.max(0, count - servers);
  }
  const [entering, arriving] = [free + delayed, free + delayed + blocked];
  const meanWait = meanInQueue === 0 ? 0 : meanInQueue / (station.arrival * entering);
  const ahead = new Float64Array(Math.max(0, Math.min(capacity, first + probabilities.length) - servers));
  for (let count = Math.max(first, servers); count < servers + ahead.length; count++) {
    ahead[count - servers] = (probabilities[count - first] * pressure(count)) / entering;
  }
  const prospects = { atOnce: free / entering, ahead, full: servers * service, abandon };
  const served = abandon > 0 ? servedOf(prospects) : undefined;
  const measures: Measures = {
    utilization: Math.min(1, busy / servers),
    meanInSystem: busy + meanInQueue,
    meanInQueue,
    meanWait,
    meanTimeInSystem: meanWait + (served?.share ?? 1) / service,
    waitProbability: delayed / entering,
    blockingProbability: blocked / arriving,
    abandonProbability: Math.min(1, abandon * meanWait * (entering / arriving)),
    throughput: busy * service,
    ...(served && { meanWaitOfServed: served.meanWait }),
  };
  const staged = lazy(() => stagedLaw(prospects));
  const law: WaitingLaw = { exceeds: (time) => staged().exceeds(time), servedBy: (time) => staged().servedBy(time) };
  return { measures, law, census, admitted: entering / arriving };
}
