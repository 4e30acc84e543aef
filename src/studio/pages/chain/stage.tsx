import "./stage.css";
import { useLayoutEffect, useRef } from "preact/hooks";
import { formatCell } from "../../../report/numbers.js";
import { renderSvg } from "../../../report/svg/render.js";
import { Card, Chart, PictureButtons, Rendered, SaveButtons, useWidth } from "../../card.js";
import { download } from "../../download.js";
import { mayMove } from "../../settings.js";
import { Picker } from "./choices.js";
import { Clock, type Timeline, timeText } from "./clock.js";
import { useWorded } from "./figure-card.js";
import { isGrid } from "./model.js";
import { showFrame, showMove } from "./motion.js";
import { Controls, moveMilliseconds, useFrame } from "./player.js";
import type { HittingJob, Overview, OverviewJob } from "./results.js";
import { change, engine, good, painter } from "./state.js";
import { words } from "./words.js";
import type { Frame } from "./work/findings.js";

interface StageProps {
  job: OverviewJob;
  hitting: HittingJob["value"];
  timeline: Timeline;
}

/** The diagram, or for a large chain its heat map, with the player and the shares. */
export function Stage({ job, hitting, timeline }: StageProps) {
  const overview = job.value;
  const { source, damping } = good.value;
  const say = words.value;
  const isDiscrete = (isGrid(source) ? source : overview)?.time === "discrete";
  const { frame = timeline.frame, isWaiting } = useFrame(isDiscrete);
  const [box, width] = useWidth();
  const drawing = { source, forgets: isDiscrete && damping < 1, words: say.diagram, thinned: say.thinned };
  const diagram = painter.useJob("diagram", isGrid(source) && width ? { ...drawing, width, theme: "page" } : undefined);
  const heat = engine.useJob("heat", isGrid(source) ? undefined : { source, damping: 1 });
  const picture = isGrid(source) ? diagram : heat;
  const title = isGrid(source) ? say.diagram.title : isDiscrete ? say.matrix : say.rates;
  const map = useWorded(heat.value, { ...say.heat, title });
  const draw = async () =>
    isGrid(source) ? (await painter.ask("diagram", { ...drawing, width: 900 })).value?.svg : map && renderSvg(map);
  return (
    <Card
      id="stage"
      title={isGrid(source) ? title : say.heatMap}
      job={{ failure: picture.failure, isBusy: picture.isBusy || job.isBusy || isWaiting || timeline.isBusy }}
      tools={<PictureButtons name={isGrid(source) ? "diagram" : "heatmap"} what={title} draw={draw} />}
    >
      <div ref={box} class="scene">
        {isGrid(source) ? (
          <Diagram {...diagram.value} frame={frame} targets={hitting?.members} />
        ) : (
          <Chart figure={map} />
        )}
      </div>
      <p class="arrival">
        {hitting &&
          (hitting.mean < Infinity
            ? say.arrives(hitting.target, formatCell(hitting.mean, "amount"), isDiscrete)
            : say.mayArrive(hitting.target, formatCell(hitting.chance, "share")))}{" "}
        <span class="hint">{say.click}</span>
      </p>
      <div class="controls">
        {isDiscrete ? <Controls /> : <Clock timeline={timeline} />}
        {overview && <Picker field="from" overview={overview} />}
      </div>
      {overview && !job.failure && <Shares overview={overview} frame={frame} />}
    </Card>
  );
}

type Drawn = Partial<NonNullable<ReturnType<typeof painter.useJob<"diagram">>["value"]>>;

function Diagram({ svg, edges = [], frame, targets }: Drawn & { frame?: Frame; targets?: number[] }) {
  const box = useRef<HTMLDivElement>(null);
  const before = useRef(frame);
  useLayoutEffect(() => {
    const diagram = box.current?.querySelector(".diagram");
    if (!diagram) return;
    for (const [state, node] of diagram.querySelectorAll<SVGElement>(".node").entries()) {
      node.classList.toggle("target", targets?.includes(state) === true);
      // The table under the diagram does the same by keyboard.
      node.onclick = () => change({ to: state });
    }
    if (frame) showFrame(diagram, frame);
    if (frame && frame.time === undefined && before.current?.step === frame.step - 1 && mayMove() && moveMilliseconds())
      showMove(diagram, edges, before.current, frame, moveMilliseconds());
    before.current = frame;
  }, [svg, frame, targets]);
  return <Rendered box={box} markup={svg} />;
}

/** Four places keep a column still while it counts. */
function fixed(share: number | undefined): string {
  if (share === undefined) return "";
  if (share > 0 && share < 1e-3) return share.toExponential(1);
  return share >= 0.99995 && share < 1 - 1e-12 ? ">0.9999" : share.toFixed(4);
}

function Shares({ overview: { shown, size, errorBound }, frame }: { overview: Overview; frame?: Frame }) {
  const { source, damping, from, to } = good.value;
  const say = words.value;
  const walked = frame && frame.walker >= 0 ? frame : undefined;
  const reach = Math.min(1, 4 * Math.max(...shown.map(({ share }) => share)));
  const place = (share = 0) => `${100 * Math.min(1, share / reach)}%`;
  const save = async () => {
    const { value } = await engine.ask("longRunTable", { source, damping, from });
    if (value) download("long-run.csv", value);
  };
  return (
    <>
      <table class="shares">
        <thead>
          <tr>
            <th scope="col" colSpan={2}>
              {shown.length < size ? say.topStates : say.state}
            </th>
            {frame && (
              <th scope="col" class="now">
                {frame.time === undefined ? say.atStep(frame.step) : say.clock.at(timeText(frame.time))}
              </th>
            )}
            {walked && (
              <th scope="col" class="visits">
                {say.walker}
              </th>
            )}
            <th scope="col" class="level">
              {say.longRun}
            </th>
          </tr>
        </thead>
        <tbody>
          {shown.map(({ state, label, share }, at) => {
            const choice = isGrid(source) ? state : label;
            return (
              <tr key={state}>
                <th scope="row">
                  <button
                    type="button"
                    title={say.pick(label)}
                    aria-pressed={choice === to}
                    onClick={() => change({ to: choice })}
                  >
                    {label}
                  </button>
                </th>
                <td class="gauge">
                  <div>
                    <i class="now" style={{ width: place(frame ? frame.probabilities[at] : share) }} />
                    {walked && <i class="visits" style={{ width: place(walked.visits[at]) }} />}
                    <i class="level" style={{ left: place(share) }} />
                  </div>
                </td>
                {frame && <td>{fixed(frame.probabilities[at])}</td>}
                {walked && <td>{fixed(walked.visits[at])}</td>}
                <td>{fixed(share)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      <div class="under">
        <p class="hint">
          {frame && <span>{frame.time === undefined ? say.tally : walked ? say.clock.tally : say.clock.tooFast}</span>}{" "}
          {errorBound > 0 && <span>{say.proved(formatCell(errorBound, "bound"))}</span>}
        </p>
        <SaveButtons what={say.longRun} formats={["csv"]} save={save} />
      </div>
    </>
  );
}
