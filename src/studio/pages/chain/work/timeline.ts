import { fastestOf, multiplesBelow, roundTime } from "../../../../chain/continuous/time.js";
import { evolve } from "../../../../chain/evolve.js";
import { hit } from "../../../../chain/hit.js";
import type { Chain } from "../../../../chain/model.js";
import type { PassageLaw } from "../../../../chain/passage-law.js";
import { simulate } from "../../../../chain/simulate.js";
import type { Start } from "../../../../chain/start.js";
import { findState, labelsOf } from "../../../../core/labels.js";
import { dense, rowOf } from "../../../../linalg/matrix.js";
import { evolutionFigure, seriesFigure } from "../../../../report/figures.js";
import { settlingTime } from "../../../../report/views.js";
import { type Choice, MOMENTS, type Model } from "../model.js";
import { briefly, chainOf, labelFor, longRunOf, startFor } from "./chains.js";
import { type Frame, shownOf } from "./findings.js";

type Timed = Pick<Model, "source" | "from" | "span">;

/** Of a chain that may move more often than this in the span, no walker is drawn. */
const MOST_EVENTS = 1e6;
/** Past this size, looking for the time of settling would take seconds. */
const MOST_SEARCHED = 300;
/** The spans on offer run on to this many times the time of settling, for a target that is seldom reached. */
const FURTHEST = 1000;

/** The distribution and one walker at each moment of the span, which by default is the time that the chain takes to settle. */
export async function timeline({ source, from, seed, ...given }: Timed & { seed: number }) {
  const chain = await chainOf({ source, damping: 1 });
  const [start, shown, longRun] = [startFor(chain, from), shownOf(chain, from), longRunOf(chain, from).distribution];
  const usual = settlingTime(chain, start, chain.states.size <= MOST_SEARCHED ? longRun : undefined);
  const span = given.span ?? usual;
  const spans = new Set([usual, span]);
  for (let each = Math.floor(-Math.log10(fastestOf(chain) || 1)); 10 ** each <= FURTHEST * usual; each++)
    spans.add(roundTime(0.9 * 10 ** each));

  const time = [...multiplesBelow(span / MOMENTS, span).slice(0, MOMENTS), span];
  const { byTime } = evolve(chain, { from: start, time, show: labelsOf(chain.states, shown), ...briefly("evolve") });
  const table = byTime as NonNullable<typeof byTime>;
  const walks = fastestOf(chain) * span <= MOST_EVENTS ? walkOf(chain, start, seed, time, shown) : undefined;
  const frames = time.map(
    (now, step): Frame => ({
      step,
      time: now,
      probabilities: rowOf(table.probabilities, step),
      ...(walks?.[step] ?? { visits: [], walker: -1, previous: -1 }),
    }),
  );
  const evolution = evolutionFigure(
    table,
    shown.map((state) => longRun[state]),
  );
  return { span, spans: [...spans].sort((a, b) => a - b), frames, evolution };
}

/** Where one walker is at each of the `moments`, and how it has shared its time until then. */
function walkOf(chain: Chain, from: Start, seed: number, moments: number[], shown: number[]) {
  const { paths, times: [times] = [] } = simulate(chain, { from, seed, time: moments[MOMENTS] });
  const states = paths[0].map((label) => findState(chain.states, label));
  const spent = new Float64Array(chain.states.size);
  let [event, counted] = [0, 0];
  return moments.map((now) => {
    const previous = states[event];
    for (; times[event + 1] <= now; counted = times[++event]) spent[states[event]] += times[event + 1] - counted;
    const walker = states[event];
    [spent[walker], counted] = [spent[walker] + now - counted, now];
    return {
      walker,
      previous,
      visits: shown.map((state) => (now > 0 ? spent[state] / now : Number(state === walker))),
    };
  });
}

/** The chance of having reached the target by each time of the span, and the time by which half of the paths have. */
export async function arrival({ source, from, to, span }: Timed & { to: Choice }) {
  const chain = await chainOf({ source, damping: 1 });
  const target = labelFor(chain, to);
  const { law } = hit(chain, {
    to: target,
    from: startFor(chain, from),
    horizon: span,
    quantiles: [0.5],
    ...briefly("hit"),
  });
  const { times = [], cumulative, quantiles } = law as PassageLaw;
  const figure = seriesFigure(times, { size: 1, names: [""] }, dense(times.length, 1, cumulative), { title: "" });
  return { target, figure, median: quantiles[0].time };
}
