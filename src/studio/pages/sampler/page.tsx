import "./page.css";
import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { grouped } from "../../../core/words.js";
import type { Series, Words } from "../../../report/figure.js";
import { renderSvg } from "../../../report/svg/render.js";
import { Card, Chart, PictureButtons, Rendered } from "../../card.js";
import { Chips, PlayerButtons, Slider, usePlaying } from "../../controls.js";
import { engineFor } from "../../engine.js";
import { IconButton } from "../../icon.js";
import type * as jobs from "./jobs.js";
import { Scene } from "./scene.js";
import { CHAINS, checked, LAST_STEP, type Model, PLANES, SAMPLERS, STEP_SIZES } from "./targets.js";
import type { Frame } from "./walking.js";
import { words } from "./words.js";

const FIRST: Model = { target: "banana", sampler: "walk", stepSize: 1, seed: 1 };
/** The page opens on a run that is under way. */
const FIRST_STEP = 1000;
const SPEEDS = [1, 5, 20, 200, 1000];

const engine = engineFor<typeof jobs>("sampler");
const model = signal(FIRST);
const [step, speed] = [signal(FIRST_STEP), signal(20)];
const isPlaying = signal(false);
const opened = signal<File[] | undefined>();

export const title = { en: "Samplers", zh: "采样器" };
export const stored = model;

export function restore(value: unknown): void {
  model.value = value === undefined ? FIRST : checked(value);
}

export function open(files: File[]): void {
  [opened.value, isPlaying.value] = [files, false];
}

function change(part: Partial<Model>): void {
  [model.value, opened.value] = [{ ...model.value, ...part }, undefined];
}

function advance(steps: number): void {
  step.value = Math.min(LAST_STEP, step.value + steps);
  if (step.value === LAST_STEP) isPlaying.value = false;
}

export function View() {
  const say = words.value;
  return (
    <>
      <Chips
        label={say.gallery}
        keys={Object.keys(PLANES) as Model["target"][]}
        current={!opened.value && model.value.target}
        nameOf={(target) => say.targets[target][0]}
        onChoose={(target) => change({ target })}
      />
      {opened.value ? <OpenedDraws files={opened.value} /> : <Walking />}
    </>
  );
}

function Walking() {
  const say = words.value;
  const { target } = model.value;
  const land = engine.useJob("landscape", { target }).value;
  const job = engine.useJob("frame", { model: model.value, step: step.value });
  const findings = job.value && "findings" in job.value ? job.value.findings : undefined;
  usePlaying({ isPlaying, speed }, step.value, job.isBusy, advance);
  const reset = () => {
    [step.value, isPlaying.value] = [0, false];
    change({ seed: model.value.seed + 1 });
  };
  return (
    <>
      <div class="heading">
        <h1>{say.targets[target][0]}</h1>
        <p>{say.targets[target][1]}</p>
      </div>
      <div class="bench">
        <Card id="walking" title={say.walking(job.value?.step ?? 0)} job={job}>
          <Scene land={land} frame={job.value} />
          <PlayerButtons
            isPlaying={isPlaying}
            speed={speed}
            speeds={SPEEDS}
            onStep={() => advance(1)}
            onReset={reset}
          />
        </Card>
        <div class="column">
          <Stepping />
          <Card id="mixing-verdict" title={say.verdict}>
            {findings ? <Verdict findings={findings} steps={job.value?.step as number} /> : <p>{say.early}</p>}
            <p class="hint">{say.untuned}</p>
          </Card>
        </div>
      </div>
      {findings && (
        <div class="panels of-walk">
          <Panel id="trace" figure={findings.trace} given={say.trace("x")} />
          <Panel id="histogram" figure={findings.histogram} given={say.histogram} />
          <Panel id="ranks" figure={findings.ranks} given={say.ranks("x")} />
        </div>
      )}
    </>
  );
}

function Stepping() {
  const say = words.value;
  const { sampler, stepSize } = model.value;
  return (
    <Card id="stepping" title={say.sampler}>
      <Chips
        keys={SAMPLERS}
        current={sampler}
        nameOf={(each) => say.samplers[each][0]}
        onChoose={(each) => change({ sampler: each })}
      />
      <p class="hint">{say.samplers[sampler][1]}</p>
      <Slider
        label={say.stepSize}
        min={Math.log10(STEP_SIZES.least)}
        max={Math.log10(STEP_SIZES.most)}
        step={0.05}
        value={Math.log10(stepSize)}
        shown={String(stepSize)}
        onInput={(power) => change({ stepSize: Number((10 ** power).toPrecision(2)) })}
      />
    </Card>
  );
}

type Findings = Extract<Frame, { findings: object }>["findings"];

function Verdict({ findings, steps }: { findings: Findings; steps: number }) {
  const say = words.value;
  const { mixed, rHat, effective, divergences, moved, evaluations } = findings;
  const reason = divergences ? say.diverge : rHat <= 1.01 ? say.scant : say.disagree;
  const rows = [
    [say.rHat, rHat < Infinity ? rHat.toFixed(3) : "∞"],
    [say.effective, say.outOf(Math.floor(effective), CHAINS * steps)],
    [say.moved, `${Math.round(100 * moved)}%`],
    [say.cost, grouped(Math.round(evaluations / effective))],
    ...(divergences === null ? [] : [[say.divergences, grouped(divergences)]]),
  ];
  return (
    <div class="blocks">
      <p class={mixed ? undefined : "unmixed"}>{mixed ? say.mixed : reason}</p>
      <dl class="facts">
        {rows.flatMap(([name, value]) => [<dt key={name}>{name}</dt>, <dd key={`${name} value`}>{value}</dd>])}
      </dl>
    </div>
  );
}

function OpenedDraws({ files }: { files: File[] }) {
  const say = words.value;
  const job = engine.useJob("diagnosed", { files });
  const found = job.failure ? undefined : job.value;
  const close = <IconButton icon="remove" look="bare" label={say.close} onClick={() => change({})} />;
  return (
    <>
      <div class="heading">
        <h1>{files.map(({ name }) => name).join(", ")}</h1>
      </div>
      <Card id="opened-draws" title={say.verdict} job={job} tools={close}>
        <Rendered markup={found?.markup} />
      </Card>
      <div class="panels">
        {found?.figures.flatMap(({ name, trace, ranks }, at) => [
          <Panel key={`trace ${name}`} id={`trace-${at}`} figure={trace} given={say.trace(name)} />,
          <Panel key={`ranks ${name}`} id={`ranks-${at}`} figure={ranks} given={say.ranks(name)} />,
        ])}
      </div>
    </>
  );
}

/** A figure in the page's own words. */
function Panel({ id, figure, given }: { id: string; figure: Series; given: Words }) {
  const say = words.value;
  const worded = useMemo(() => {
    const lines = figure.lines.map((line, at) => ({ ...line, label: line.label && say.chain(at + 1) }));
    return { ...figure, words: given, lines };
  }, [figure, say]);
  return (
    <Card
      id={id}
      title={given.title}
      tools={<PictureButtons name={id} what={given.title} draw={() => renderSvg(worded)} />}
    >
      <Chart figure={worded} />
    </Card>
  );
}
