import "./page.css";
import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Series } from "../../../report/figure.js";
import { formatCell } from "../../../report/numbers.js";
import { renderSvg } from "../../../report/svg/render.js";
import { Card, Chart, PictureButtons, Rendered } from "../../card.js";
import { Chips, PlayerButtons, Slider, usePlaying } from "../../controls.js";
import { engineFor } from "../../engine.js";
import { IconButton } from "../../icon.js";
import type * as jobs from "./jobs.js";
import {
  checked,
  EXAMPLES,
  type Example,
  exampleOf,
  LAST_STEP,
  type Model,
  OPTIONAL,
  RANGES,
  type Setting,
  WHOLE,
} from "./model.js";
import { Scene } from "./scene.js";
import { words } from "./words.js";

type Frame = ReturnType<typeof jobs.frame>;
type Theory = ReturnType<typeof jobs.theory>;

/** The page opens on a run that is under way, and a new setting runs no further than this before it is shown. */
const FIRST_STEP = 20_000;
const SPEEDS = [2, 10, 100, 10_000];

const engine = engineFor<typeof jobs>("queue");
const model = signal(exampleOf("calls"));
const [step, speed] = [signal(FIRST_STEP), signal(10)];
const isPlaying = signal(false);
const opened = signal<File | undefined>();

export const title = { en: "Queues", zh: "排队" };
export const stored = model;

export function restore(value: unknown): void {
  model.value = value === undefined ? exampleOf("calls") : checked(value);
}

export function open([file]: File[]): void {
  [opened.value, isPlaying.value] = [file, false];
}

function change(part: Partial<Model>): void {
  [model.value, step.value] = [{ ...model.value, ...part }, Math.min(step.value, FIRST_STEP)];
}

function advance(steps: number): void {
  step.value = Math.min(LAST_STEP, step.value + steps);
  if (step.value === LAST_STEP) isPlaying.value = false;
}

const rounded = (value: number | undefined) =>
  formatCell(value === undefined ? null : Number(value.toPrecision(3)), "amount");

export function View() {
  const say = words.value;
  const theory = engine.useJob("theory", { model: model.value });
  const job = engine.useJob("frame", { model: model.value, step: step.value });
  const [now, [name, story]] = [job.value, say.examples[model.value.example]];
  usePlaying({ isPlaying, speed }, step.value, job.isBusy, advance);
  const reset = () => {
    [step.value, isPlaying.value] = [0, false];
    change({ seed: model.value.seed + 1 });
  };
  return (
    <>
      <Chips
        label={say.gallery}
        keys={Object.keys(EXAMPLES) as Example[]}
        current={model.value.example}
        nameOf={(key) => say.examples[key][0]}
        onChoose={(key) => change(exampleOf(key))}
      />
      <div class="heading">
        <h1>{name}</h1>
        <p>{story}</p>
      </div>
      <div class="bench">
        <Card id="live-queue" title={say.live(rounded((now?.minutes ?? 0) / 60))} job={job}>
          {now && <Scene {...now} />}
          <PlayerButtons
            isPlaying={isPlaying}
            speed={speed}
            speeds={SPEEDS}
            onStep={() => advance(1)}
            onReset={reset}
          />
          <p class="hint">{now && say.tally(now.totals.arrived, now.totals.blocked, now.totals.abandoned)}</p>
        </Card>
        <Card id="queue-theory" title={say.beside(theory.value?.name ?? "")} job={theory}>
          {now && theory.value && <Beside now={now} theory={theory.value} />}
        </Card>
      </div>
      <Card id="queue-settings" title={say.settings}>
        <div class="settings">
          {(Object.keys(RANGES) as Setting[]).map((setting) => (
            <Dial key={setting} setting={setting} />
          ))}
        </div>
        <p class="hint">{say.drop}</p>
      </Card>
      {opened.value ? (
        <Roster file={opened.value} />
      ) : (
        now && theory.value && <Panels now={now} theory={theory.value} />
      )}
    </>
  );
}

/** A setting that may have no limit has that one notch past its largest value. */
function Dial({ setting }: { setting: Setting }) {
  const say = words.value;
  const [value, [least, most]] = [model.value[setting], RANGES[setting]];
  const byRatio = least > 0 && most >= 100 * least;
  const notch = byRatio ? 0.02 : WHOLE.includes(setting) ? 1 : 0.1;
  const place = (amount: number) => (byRatio ? Math.log10(amount) : amount);
  const end = place(most) + (OPTIONAL.includes(setting) ? notch : 0);
  const amountAt = (at: number) =>
    at > place(most) + notch / 2 ? null : Number((byRatio ? 10 ** at : at).toPrecision(byRatio ? 3 : 2));
  return (
    <Slider
      label={setting === "arrival" && model.value.population ? say.eachArrival : say.names[setting]}
      min={place(least)}
      max={end}
      step={notch}
      value={value === null ? end : place(value)}
      shown={value === null ? say.unlimited : String(value)}
      onInput={(at) => change({ [setting]: amountAt(at) })}
    />
  );
}

function Beside({ now, theory: { exact, fewest, load, needed } }: { now: Frame; theory: Theory }) {
  const say = words.value;
  const isUnstable = now.model.servers < fewest;
  return (
    <div class="blocks">
      <table>
        <thead>
          <tr>
            {say.heads.map((head) => (
              <th key={head} scope="col">
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(Object.keys(say.measures) as (keyof typeof say.measures)[]).map((key) => (
            <tr key={key}>
              <th scope="row">{say.measures[key]}</th>
              <td>{rounded(now.soFar[key])}</td>
              <td>{rounded(exact?.[key])}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {!exact && (
        <p class={isUnstable ? "fault" : undefined}>
          {isUnstable ? say.unstable(rounded(load), fewest) : say.noFormula}
        </p>
      )}
      {needed !== undefined && <p>{say.needed(needed, now.model.within)}</p>}
    </div>
  );
}

/** Shares below this would not show. */
const FAINT = 5e-4;

function Panels({ now, theory: { exact } }: { now: Frame; theory: Theory }) {
  const say = words.value;
  const figures = useMemo(() => {
    const series = (
      words: Series["words"],
      x: number[],
      values: number[],
      more: { level?: number; reference?: number[] },
    ): Series | undefined =>
      x.length > 1
        ? {
            kind: "series",
            words,
            x,
            lines: [{ label: say.run, values, level: more.level }],
            reference: more.reference,
          }
        : undefined;
    const { first = 0, probabilities = now.shares } = exact?.inSystem ?? {};
    const counts = Array.from(
      { length: first + probabilities.findLastIndex((share) => share >= FAINT) + 1 },
      (_, count) => count,
    );
    const reference = exact?.inSystem && counts.map((count) => probabilities[count - first] ?? 0);
    return {
      trace: series(say.trace, now.trace.hours, now.trace.counts, { level: exact?.meanInSystem }),
      census: series(
        say.census,
        counts,
        counts.map((count) => now.shares[count] ?? 0),
        { reference },
      ),
      waiting: exact && series(say.waiting, exact.waiting.times, now.exceeds, { reference: exact.waiting.exceeds }),
    };
  }, [now, exact, say]);
  return (
    <div class="panels of-queue">
      {Object.entries(figures).map(
        ([id, figure]) =>
          figure && (
            <Card
              key={id}
              id={`queue-${id}`}
              title={figure.words.title}
              tools={<PictureButtons name={id} what={figure.words.title} draw={() => renderSvg(figure)} />}
            >
              <Chart figure={figure} />
            </Card>
          ),
      )}
    </div>
  );
}

function Roster({ file }: { file: File }) {
  const say = words.value;
  const job = engine.useJob("staffed", { file, model: model.value });
  const found = job.failure ? undefined : job.value;
  const figure = useMemo(
    () => (found?.figure.kind === "bars" ? { ...found.figure, words: say.rosterWords } : found?.figure),
    [found, say],
  );
  const close = () => {
    opened.value = undefined;
  };
  return (
    <Card
      id="queue-roster"
      title={`${say.roster}: ${file.name}`}
      job={job}
      tools={<IconButton icon="remove" look="bare" label={say.close} onClick={close} />}
    >
      <Chart figure={figure} />
      <Rendered markup={found?.markup} />
    </Card>
  );
}
