import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import type { LearningMethod } from "../../../mdp/learning/learner.js";
import type { Series } from "../../../report/figure.js";
import { brief } from "../../../report/svg/drawing.js";
import { Card, Chart } from "../../card.js";
import { Chips, PlayerButtons } from "../../controls.js";
import type { Frame } from "./jobs.js";
import { isPlaying, MODES, method, mode, seed, step, world } from "./state.js";
import { words } from "./words.js";
import { LAST_STEP } from "./world.js";

/** Steps a second. */
const SPEEDS = { sweeps: [1, 3, 10], learner: [3, 20, 200, 2000, 20_000] };
const speeds = { sweeps: signal(3), learner: signal(20) };
const SHORTEST_TICK = 50;
const MOST_POINTS = 400;

/** Chooses what the board shows, and plays it. The clock waits while a frame `isBusy`. */
export function Watch({ frame, isBusy }: { frame?: Frame; isBusy: boolean }) {
  const say = words.value;
  return (
    <Card id="watch" title={say.watch}>
      <Chips
        keys={MODES}
        current={mode.value}
        nameOf={(each) => say.modes[each]}
        onChoose={(each) => {
          mode.value = each;
        }}
      />
      <p class="hint">{say.about[mode.value]}</p>
      {mode.value === "learner" && (
        <label class="row">
          {say.method}
          <select
            value={method.value}
            onChange={({ currentTarget }) => {
              method.value = currentTarget.value as LearningMethod;
            }}
          >
            {Object.entries(say.methods).map(([key, name]) => (
              <option key={key} value={key}>
                {name}
              </option>
            ))}
          </select>
        </label>
      )}
      {mode.value !== "best" && <Player kind={mode.value} isBusy={isBusy} />}
      {frame && (
        <p id="finding">
          {findingOf(frame)} {!world.value.rows.join("").includes("S") && say.noStart}
        </p>
      )}
      {mode.value !== "best" && <Curve frame={isBusy ? undefined : frame} />}
    </Card>
  );
}

function findingOf({ step, episodes = 0, reached, best, errorBound }: Frame): string {
  const say = words.value;
  if (mode.value === "best") return say.solved(brief(best), Math.max(1.06 * errorBound, 1e-16).toPrecision(2));
  return mode.value === "sweeps"
    ? say.swept(step, brief(reached), brief(best))
    : say.learnt(step, episodes, brief(reached), brief(best));
}

function Player({ kind, isBusy }: { kind: keyof typeof SPEEDS; isBusy: boolean }) {
  const speed = speeds[kind];
  const advance = (steps: number) => {
    step.value = Math.min(LAST_STEP[kind], step.value + steps);
    if (step.value === LAST_STEP[kind]) isPlaying.value = false;
  };
  useEffect(() => {
    if (!isPlaying.value || isBusy) return undefined;
    const tick = Math.max(SHORTEST_TICK, 1000 / speed.value);
    const timer = setTimeout(() => advance(Math.round((speed.value * tick) / 1000)), tick);
    return () => clearTimeout(timer);
  }, [isPlaying.value, isBusy, step.value, speed.value]);
  return (
    <PlayerButtons
      isPlaying={isPlaying}
      speed={speed}
      speeds={SPEEDS[kind]}
      onStep={() => advance(1)}
      onReset={() => seed.value++}
    />
  );
}

/** The frames that have been seen in this run. */
function Curve({ frame }: { frame?: Frame }) {
  const seen = useMemo<Frame[]>(() => [], [world.value, mode.value, method.value, seed.value]);
  const last = seen.at(-1)?.step ?? -1;
  // Drawing a chart takes longer than a frame, so points thin out as the run grows.
  if (frame && frame.step > last * (isPlaying.value ? 1.02 : 1) && seen.push(frame) > MOST_POINTS) seen.splice(1, 1);
  const figure = useMemo((): Series | undefined => {
    if (seen.length < 2) return undefined;
    const lines = [{ label: "", values: seen.map(({ reached }) => reached), level: seen[0].best }];
    return { kind: "series", words: words.value.curve, x: seen.map(({ step }) => step), lines };
  }, [seen, seen.at(-1), words.value]);
  return <Chart figure={figure} />;
}
