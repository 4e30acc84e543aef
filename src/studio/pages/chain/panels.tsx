import { useState } from "preact/hooks";
import { MOST_EXPLAINED } from "../../../chain/explain.js";
import { Card, Chart, Rendered, useIsNear } from "../../card.js";
import { Chips } from "../../controls.js";
import { language } from "../../settings.js";
import { DampingSlider, Picker } from "./choices.js";
import { AtTime, OverTime, type Timeline } from "./clock.js";
import { FigureCard, useWorded } from "./figure-card.js";
import { isGrid } from "./model.js";
import type { HittingJob, Overview } from "./results.js";
import { good, painter } from "./state.js";
import { words } from "./words.js";

/** The figures under the bench. Each is worked out only while it is near the screen. */
export function Panels({
  overview,
  hitting,
  timeline,
}: {
  overview: Overview;
  hitting: HittingJob;
  timeline: Timeline;
}) {
  const isDiscrete = overview.time === "discrete";
  return (
    <>
      <div class="panels">
        {isDiscrete ? <Approach /> : <OverTime timeline={timeline} />}
        <Hitting overview={overview} job={hitting} />
        <Eigenvalues />
        {isDiscrete ? <Power /> : <AtTime timeline={timeline} />}
        {isDiscrete && <Curves />}
      </div>
      <Worked target={hitting.value?.target} irreducible={overview.irreducible} />
    </>
  );
}

function Approach() {
  const { source, damping, from } = good.value;
  const say = words.value;
  const isNear = [useIsNear("evolution"), useIsNear("distance")].includes(true);
  const job = painter.useJob("approach", isNear ? { source, damping, from } : undefined);
  const mixingTime = job.value?.mixingTime ?? Infinity;
  return (
    <>
      <FigureCard id="evolution" job={job} figure={job.value?.evolution} words={say.evolution} followsStep />
      <FigureCard id="distance" job={job} figure={job.value?.distance} words={say.distance} followsStep>
        {job.value?.spectralGap === 0 && <p class="hint">{say.noGap}</p>}
        {mixingTime < Infinity && <p class="hint">{say.mixes(mixingTime)}</p>}
      </FigureCard>
    </>
  );
}

function Hitting({ overview, job }: { overview: Overview; job: HittingJob }) {
  const say = words.value;
  const isNear = useIsNear("hitting");
  const [kept, setKept] = useState(job.value);
  if (isNear && kept !== job.value) setKept(job.value);
  const { target = "", times, chances, hasTimes } = kept ?? {};
  const someTimes = useWorded(chances && hasTimes && !job.failure ? times : undefined, say.times(target));
  return (
    <FigureCard id="hitting" job={job} figure={chances ?? times} words={(chances ? say.chances : say.times)(target)}>
      {someTimes && <Chart figure={someTimes} />}
      {chances && <p class="hint">{say.missed}</p>}
      <Picker field="to" overview={overview} />
    </FigureCard>
  );
}

function Eigenvalues() {
  const { source, damping } = good.value;
  const say = words.value;
  const job = painter.useJob("eigenvalues", useIsNear("eigenvalues") ? { source, damping } : undefined);

  return <FigureCard id="eigenvalues" job={job} figure={job.value} words={say.eigenvalues} />;
}

function Power() {
  const { source, damping } = good.value;
  const say = words.value;
  const [steps, setSteps] = useState(2);
  const job = painter.useJob("heat", useIsNear("power") ? { source, damping, steps } : undefined);
  return (
    <FigureCard id="power" job={job} figure={job.value} words={{ ...say.heat, title: say.power(steps) }}>
      <label class="slider">
        <span>{say.steps}</span>
        <input
          type="range"
          min="1"
          max="64"
          value={steps}
          onInput={({ currentTarget }) => setSteps(currentTarget.valueAsNumber)}
        />
        <b aria-hidden="true">
          P<sup>{steps}</sup>
        </b>
      </label>
    </FigureCard>
  );
}

function Curves() {
  const { source, damping } = good.value;
  const say = words.value;
  const isNear = [useIsNear("forgetting"), useIsNear("gap")].includes(true);
  const job = painter.useJob("curves", isNear ? { source } : undefined);
  const mark = isNear ? damping : undefined;
  return (
    <>
      <FigureCard id="forgetting" job={job} figure={job.value?.[0]} words={say.sharesCurve} mark={mark}>
        <DampingSlider />
      </FigureCard>
      <FigureCard id="gap" job={job} figure={job.value?.[1]} words={say.gapCurve} mark={mark}>
        {job.value?.[1].lines[0].values.some(Number.isNaN) && <p class="hint">{say.gapUnknown}</p>}
      </FigureCard>
    </>
  );
}

function Worked({ target, irreducible }: { target?: string; irreducible: boolean }) {
  const { source, damping, to } = good.value;
  const say = words.value;
  // Of a chain that ends somewhere, the way there is the better lesson.
  const [isPassage = !irreducible, setIsPassage] = useState<boolean>();
  const isNear = useIsNear("worked");
  const isShort = isGrid(source) && source.states.length <= MOST_EXPLAINED;
  const job = painter.useJob(
    "worked",
    isNear && isShort ? { source, damping, to: isPassage ? to : undefined, language: language.value } : undefined,
  );
  const tools = isShort && (
    <Chips
      keys={[0, 1]}
      current={Number(isPassage)}
      nameOf={(at) => (at === 0 ? say.stationary : say.times(target ?? "").title)}
      onChoose={(at) => setIsPassage(at === 1)}
    />
  );
  return (
    <Card id="worked" title={say.worked} job={isShort ? job : undefined} tools={tools}>
      {isShort ? <Rendered markup={job.value} /> : <p class="hint">{say.tooLong(MOST_EXPLAINED)}</p>}
    </Card>
  );
}
