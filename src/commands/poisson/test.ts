import { counted } from "../../core/words.js";
import { type Check, test } from "../../poisson/test.js";
import { abridged, note, share, table, texts } from "../../report/blocks.js";
import { command } from "../command.js";
import { number } from "../option.js";
import { duration } from "../time-units.js";
import { arrivalsFile, inDataUnit, windowOptions } from "./arrivals.js";

const QUESTIONS: Record<Check["name"], string> = {
  trend: "steady rate",
  gaps: "exponential gaps",
  independence: "independent gaps",
  dispersion: "variance equals mean",
};

export default command({
  summary: "whether arrivals look like a Poisson process",
  examples: ["poisson test examples/arrival-times.csv", "poisson test examples/arrival-times.csv --every 3h"],
  inputs: { arrivals: arrivalsFile },
  options: { ...windowOptions, seed: number("spread rounded times in another way (default: 0)", "N") },
  run({ arrivals }, { seed, ...given }) {
    const { events, options, unit } = inDataUnit(arrivals, given);
    return { ...test(events, { ...options, seed }), unit };
  },
  describe(result, _, { every }, draw) {
    const { checks, looksPoisson, resolution } = result;
    const fails = ({ adjustedPValue }: Check) => adjustedPValue <= 1 - result.level;
    const isRegular = checks.some(({ name, statistic }) => name === "dispersion" && statistic < 1);
    const columns = {
      statistic: abridged(
        checks.map(({ statistic }) => statistic),
        (value) => Number(value.toPrecision(3)),
      ),
      "adjusted p": abridged(
        checks.map(({ adjustedPValue }) => adjustedPValue),
        (p) => Number(p.toPrecision(2)),
        "share",
      ),
      finding: texts(checks.map((check) => (fails(check) ? faultOf(check) : "passes"))),
    };
    return [
      note(
        `The ${counted(result.events, "event")} ${looksPoisson ? "look" : "do not look"} like a Poisson process`,
        every && " whose rate changes by period",
        " (p = ",
        share(Number(result.pValue.toPrecision(2))),
        ").",
        looksPoisson && " That is no proof: a small departure needs many events to show.",
      ),
      table({ size: checks.length, names: checks.map(({ name }) => QUESTIONS[name]) }, columns, { head: "check" }),
      result.gaps && draw?.gapsFigure(result.gaps),
      resolution
        ? note(
            "The times are rounded to ",
            ...duration(resolution, result.unit),
            ", and were spread at random within that.",
          )
        : undefined,
      result.gaps &&
        !every &&
        !looksPoisson &&
        !isRegular &&
        note("A rate that changes can cause this by itself. --every allows a rate for each period."),
    ];
  },
});

function faultOf({ name, statistic }: Check): string {
  if (name === "trend") return "the rate drifts";
  if (name === "gaps") return "the gaps follow another law";
  if (name === "independence") return statistic > 0 ? "short gaps come in runs" : "short and long gaps alternate";
  return statistic > 1 ? "too bursty" : "too regular";
}
