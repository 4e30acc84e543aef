import { counted } from "../../core/words.js";
import { Clock } from "../../io/units.js";
import { type Estimates, type SimulateOptions, simulate } from "../../queue/simulate.js";
import { abridged, amounts, note, section, table } from "../../report/blocks.js";
import { command } from "../command.js";
import { number } from "../option.js";
import { duration, inOneUnit, readableUnit, titled } from "../time-units.js";
import { modelOptions, NAMES } from "./model.js";

export default command({
  summary: "run a queue customer by customer, beside the formula",
  examples: [
    "queue simulate --arrival 200/h --service-time 3min --servers 14 --within 20s --seed 1",
    "queue simulate --arrival 10 --service 4 --servers 3 --variation 0.3 --customers 200000",
  ],
  inputs: {},
  options: {
    ...modelOptions,
    customers: number("about how many arrivals to count (default: a million, or as many as are needed)", "N"),
    seed: number("make the run repeat exactly (default: a new seed, which is reported)", "N"),
  },
  run(_, { unit, ...given }) {
    const clock = new Clock(unit);
    return { ...simulate(inOneUnit(clock, given) as SimulateOptions), unit: clock.unit };
  },
  describe(result, _, __, draw) {
    const { standardError, formula, unit } = result;
    const keys = (Object.keys(NAMES) as (keyof Estimates)[]).filter(
      (key) => key in standardError && standardError[key] !== 0,
    );
    const { factor, name } = readableUnit(result.meanWait, unit);
    const column = (values: Estimates) =>
      keys.map((key) => (values[key] as number) * (key === "meanWait" ? factor : 1));
    const [found, errors, exact] = [column(result), column(standardError), formula && column(formula)];
    const rows = {
      size: keys.length,
      names: keys.map((key) => titled(NAMES[key], key === "meanWait" ? name : undefined)),
    };
    const apart = exact?.map((value, at) => (found[at] - value) / errors[at]);
    const columns = {
      simulated: amounts(found),
      "standard error": abridged(errors, (error) => Number(error.toPrecision(2))),
      formula: exact && amounts(exact),
      "errors apart": apart && abridged(apart, (gap) => Number(gap.toFixed(1))),
    };
    return [
      section(`${result.model}, simulated`, [table(rows, columns, { head: "measure" })]),
      note(
        `Counted ${counted(result.customers, "customer")}, after a warm-up of `,
        ...duration(Number(result.burnIn.toPrecision(3)), unit),
        formula
          ? ". Chance alone leaves 19 estimates in 20 within 2 errors of the formula."
          : ". No exact formula covers this queue.",
        ` --seed ${result.seed} gives the same run again.`,
      ),
      apart &&
        draw?.barsFigure(
          rows,
          apart.map((each) => each || 0),
          { title: "Simulation minus formula", x: "standard errors" },
          { reach: 3 },
        ),
    ];
  },
});
