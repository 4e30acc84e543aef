import { useEffect } from "preact/hooks";
import { formatCell } from "../../../report/numbers.js";
import { useIsNear } from "../../card.js";
import { Slider } from "../../controls.js";
import { IconButton } from "../../icon.js";
import { FigureCard } from "./figure-card.js";
import { MOMENTS } from "./model.js";
import { change, engine, good, isPlaying, painter, rewind, seed, step } from "./state.js";
import { words } from "./words.js";

// A chain of rates over a span of time. The player's step counts hundredths of that span.

const TICK_MILLISECONDS = 80;

export function useTimeline(hasRates: boolean) {
  const { source, from, span } = good.value;
  const job = engine.useJob("timeline", hasRates ? { source, from, span, seed: seed.value } : undefined);
  useEffect(() => {
    if (!hasRates || !isPlaying.value || job.isBusy) return undefined;
    const timer = setTimeout(() => {
      step.value = Math.min(MOMENTS, step.value + 1);
      isPlaying.value = step.value < MOMENTS;
    }, TICK_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [hasRates, isPlaying.value, job.isBusy, step.value]);
  const value = hasRates && !job.failure ? job.value : undefined;
  return {
    ...job,
    failure: hasRates ? job.failure : undefined,
    value,
    frame: value?.frames[Math.min(MOMENTS, step.value)],
  };
}

export type Timeline = ReturnType<typeof useTimeline>;

export const timeText = (time = 0) => formatCell(time, "amount");

export function Clock({ timeline: { value, frame } }: { timeline: Timeline }) {
  const say = words.value.clock;
  const action = isPlaying.value ? "pause" : "play";
  const toggle = () => {
    if (step.value >= MOMENTS) step.value = 0;
    isPlaying.value = !isPlaying.value;
  };
  const reset = () => {
    rewind();
    seed.value++;
  };
  const move = (moment: number) => {
    isPlaying.value = false;
    step.value = moment;
  };
  return (
    <>
      <div class="clock">
        <Slider
          label={say.time}
          min={0}
          max={MOMENTS}
          step={1}
          value={step.value}
          shown={timeText(frame?.time)}
          onInput={move}
        />
      </div>
      <div class="row">
        <IconButton icon={action} look="primary" label={say[action]} onClick={toggle} />
        <IconButton icon="reset" look="shrinks" label={say.reset} onClick={reset} />
      </div>
      <label class="row picker">
        {say.span}
        <select value={value?.span} onChange={({ currentTarget }) => change({ span: Number(currentTarget.value) })}>
          {value?.spans.map((span) => (
            <option key={span} value={span}>
              {timeText(span)}
            </option>
          ))}
        </select>
      </label>
    </>
  );
}

/** The distribution, and the chance of having reached the target, over the span. */
export function OverTime({ timeline }: { timeline: Timeline }) {
  const { source, from, to } = good.value;
  const say = words.value.clock;
  const span = timeline.value?.span;
  const job = painter.useJob("arrival", useIsNear("arrival") && span ? { source, from, to, span } : undefined);
  const { figure, target = "", median } = job.value ?? {};
  return (
    <>
      <FigureCard
        id="evolution"
        job={timeline}
        figure={timeline.value?.evolution}
        words={say.evolution}
        followsStep
        lastStep={MOMENTS}
      />
      <FigureCard id="arrival" job={job} figure={figure} words={say.arrival(target)} followsStep lastStep={MOMENTS}>
        {median && median < Infinity ? <p class="hint">{say.median(target, timeText(median))}</p> : null}
      </FigureCard>
    </>
  );
}

/** `exp(Qt)` at the time of the slider. */
export function AtTime({ timeline: { frame } }: { timeline: Timeline }) {
  const { source } = good.value;
  const say = words.value;
  const job = painter.useJob(
    "heat",
    useIsNear("power") && frame ? { source, damping: 1, time: frame.time } : undefined,
  );
  return (
    <FigureCard
      id="power"
      job={job}
      figure={job.value}
      words={{ ...say.heat, title: say.clock.power(timeText(frame?.time)) }}
    >
      <p class="hint">{say.clock.follows}</p>
    </FigureCard>
  );
}
