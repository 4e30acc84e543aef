import { type Metastable, metastable } from "../chain/metastable.js";
import type { Chain } from "../chain/model.js";
import { type TransitionPathOptions, type TransitionPaths, transitionPaths } from "../chain/transition-paths.js";
import { counted, listed } from "../core/words.js";
import {
  amount,
  amounts,
  type Blocks,
  bound,
  counts,
  facts,
  lists,
  matrix,
  note,
  section,
  share,
  shares,
  table,
  texts,
} from "../report/blocks.js";
import { chainFile } from "./chain-input.js";
import { command, type Pictures } from "./command.js";
import { duration, eigenvalueTable } from "./convergence-report.js";
import { list, number, solveOptions } from "./option.js";
import { accuracy } from "./sections.js";

/** Below this, the sets overlap so much that the report says so. */
const CRISP = 0.7;
/** States of a route that are shown at each of its ends. */
const ROUTE_ENDS = 5;

export default command({
  summary: "nearly closed groups of states, and the routes between two sets",
  examples: ["metastable examples/three-wells.csv --sets 3", "metastable examples/three-wells.csv --from a1 --to c3"],
  inputs: { model: chainFile },
  options: {
    sets: number("how many groups to find (default: 2, or none with --from and --to)", "K"),
    from: list("where passages start: a state, or with --sets a group such as set1", "STATE"),
    to: list("where passages end", "STATE"),
    routes: number("how many routes to list (default: 5)", "N"),
    ...solveOptions,
  },
  run({ model }, options): Metastable | Pick<Metastable, "states" | "paths"> {
    if (options.sets !== undefined || !(options.from || options.to)) return metastable(model, options);
    return { states: model.states, paths: transitionPaths(model, options as TransitionPathOptions) };
  },
  figures: (result) => ({
    // The groups of another chain need not be the same ones.
    names:
      "sets" in result
        ? ["timeScales"]
        : ["flux", "rate", "meanDuration", "forwardCommittor", "backwardCommittor"].map((key) => `paths.${key}`),
  }),
  describe: (result, { model }, _, draw) => [
    draw?.overview(model),
    ...("sets" in result ? setBlocks(result, model.time, draw) : []),
    ...pathBlocks(result.paths, model.time),
    draw?.barsFigure(result.paths.states, result.paths.forwardCommittor, {
      title: "Chance of reaching the end first",
      x: "probability",
    }),
  ],
});

function setBlocks(result: Metastable, time: Chain["time"], draw?: Pictures): Blocks {
  const { sets, crispness } = result;
  const names = { size: sets.length, names: sets.map(({ name }) => name) };
  const columns = {
    weight: shares(sets.map(({ weight }) => weight)),
    "chance of staying": time === "discrete" && shares(sets.map(({ stay }) => stay)),
    "mean visit": amounts(sets.map(({ meanVisit }) => meanVisit)),
    size: counts(sets.map(({ states }) => states.length)),
    "states, likeliest first": lists(
      sets.map(({ states }) => states),
      5,
    ),
  };
  return [
    section("Nearly closed groups", [
      table(names, columns, { head: "set", most: sets.length }),
      note(
        "Their crispness is ",
        share(crispness),
        ", where 1 means that no state is shared.",
        crispness < CRISP && " They overlap much, so the chain may not fall into this many groups.",
      ),
    ]),
    section(
      time === "discrete"
        ? "Probability of a step between them, in the long run"
        : "Rates between them, in the long run",
      [matrix(names, names, result.coarse, time === "discrete" ? "share" : "amount")],
    ),
    section("The slowest eigenvalues", [eigenvalueTable(result.eigenvalues, time, result.timeScales)]),
    section("Memberships", [
      draw?.heatmapFigure(
        { rows: result.states, columns: names, matrix: result.memberships },
        { title: "Membership of each group", x: "group", y: "state" },
      ),
      matrix(result.states, names, result.memberships),
    ]),
  ];
}

function pathBlocks(paths: TransitionPaths, time: Chain["time"]): Blocks {
  const { routes } = paths;
  const each = time === "discrete" ? " a step" : " a unit of time";
  const committors = {
    "will reach the end first": shares(paths.forwardCommittor),
    "came from the start last": shares(paths.backwardCommittor),
  };
  return [
    section("Passages", [
      facts({
        start: listed(paths.from),
        end: listed(paths.to),
        "flux, in the long run": [amount(paths.flux), each],
        "rate, since last at the start": [amount(paths.rate), each],
        "mean time under way": duration(paths.meanDuration, time),
      }),
      routes.length > 0 &&
        table(
          { size: routes.length, names: routes.map((_, at) => String(at + 1)) },
          {
            "share of the flux": shares(routes.map((route) => route.share)),
            states: texts(routes.map(({ states }) => routeText(states))),
          },
          { head: "route" },
        ),
      note("Estimated relative error of the flux and the rate, not proved: ", bound(paths.errorEstimate), "."),
    ]),
    section("Committors, forward and backward", [table(paths.states, committors), accuracy(paths, "of each value")]),
  ];
}

function routeText(states: string[]): string {
  const skipped = states.length - 2 * ROUTE_ENDS;
  return (skipped > 1 ? states.toSpliced(ROUTE_ENDS, skipped, `(${counted(skipped, "state")})`) : states).join(" → ");
}
