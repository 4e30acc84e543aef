import { Clock } from "../../io/units.js";
import { toNumber } from "../../linalg/arithmetic.js";
import { type QueueOptions, queue } from "../../queue/queue.js";
import { amounts, section, table } from "../../report/blocks.js";
import { command } from "../command.js";
import { numberList } from "../option.js";
import { inOneUnit, percentRows, readableUnit, titled } from "../time-units.js";
import { measureFacts, modelOptions } from "./model.js";

export default command({
  summary: "waits, lengths and losses of a queue; also staffing, simulation and networks",
  examples: [
    "queue --arrival 4 --service 5",
    "queue --arrival 200/h --service-time 3min --servers 14 --within 20s",
    "queue --arrival 200/h --service-time 3min --servers 10 --patience 2min --room 15",
    "queue --arrival 1/40h --service-time 4h --servers 2 --population 12",
    "queue --arrival 4 --service 5 --variation 0.5",
  ],
  inputs: {},
  options: { ...modelOptions, quantiles: numberList("a level at which to give the wait, such as 0.95", "P") },
  run(_, { unit, ...given }) {
    const clock = new Clock(unit);
    const options = inOneUnit(clock, given) as QueueOptions;
    return { ...queue(options), within: options.within && toNumber(options.within), unit: clock.unit };
  },
  describe(result, _, __, draw) {
    const { quantiles, waiting, inSystem, unit } = result;
    const { factor, name } = readableUnit(result.meanWait / result.waitProbability, unit);
    const waits = { [titled("wait at most", name)]: amounts(quantiles.map(({ wait }) => wait * factor)) };
    return [
      section(`${result.model} in the long run`, [measureFacts(result, unit, result.within)]),
      result.meanWait > 0 &&
        section("The wait", [
          table(percentRows(quantiles), waits, { head: "customers" }),
          draw?.waitingFigure(waiting, factor, titled("time", name)),
        ]),
      inSystem && draw?.censusFigure(inSystem),
    ];
  },
});
