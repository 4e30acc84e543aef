import "./page.css";
import { useEffect } from "preact/hooks";
import { renderSvg } from "../../../report/svg/render.js";
import { Card, PictureButtons, Rendered, SaveButtons } from "../../card.js";
import { Chips, Slider } from "../../controls.js";
import { download } from "../../download.js";
import { IconButton } from "../../icon.js";
import { Board } from "./board.js";
import { brush, change, engine, file, method, mode, seed, step, versions, world } from "./state.js";
import { Watch } from "./watch.js";
import { words } from "./words.js";
import { BRUSHES, EXAMPLES, fromStored, resized, SIDES } from "./world.js";

export const title = { en: "Decisions", zh: "决策" };
export const stored = world;

export function restore(value: unknown): void {
  change(value === undefined ? EXAMPLES.classic : fromStored(value));
}

export function open([first]: File[]): void {
  file.value = first;
}

export function View() {
  const examples = Object.keys(EXAMPLES) as (keyof typeof EXAMPLES)[];
  const say = words.value;
  const job = engine.useJob("frame", {
    world: world.value,
    mode: mode.value,
    method: method.value,
    seed: seed.value,
    step: step.value,
  });
  const frame = job.failure ? undefined : job.value;
  const save = async (format: "grid" | "csv") => {
    const drawing = new Blob([`${world.value.rows.join("\n")}\n`], { type: "text/plain" });
    const content = format === "grid" ? drawing : (await engine.ask("exported", { world: world.value })).value;
    if (content) download(`world.${format}`, content);
  };
  const tools = (
    <>
      <IconButton icon="undo" look="bare" label={say.undo} disabled={!versions.canUndo.value} onClick={versions.undo} />
      <IconButton icon="redo" look="bare" label={say.redo} disabled={!versions.canRedo.value} onClick={versions.redo} />
      <SaveButtons what={say.world} formats={["grid", "csv"]} save={save} />
      <PictureButtons
        name="world"
        what={say.world}
        draw={async () => frame && renderSvg(frame.map, { words: { title: say.modes[mode.value] } })}
      />
    </>
  );
  return (
    <div class="decisions">
      <Chips
        label={say.gallery}
        keys={examples}
        current={examples.find((key) => EXAMPLES[key].rows.join() === world.value.rows.join())}
        nameOf={(key) => say.examples[key]}
        onChoose={(key) => change(EXAMPLES[key])}
      />
      <div class="heading">
        <h1>{say.heading}</h1>
        <p>{say.lesson}</p>
      </div>
      {file.value && <Opened given={file.value} />}
      <div class="desk">
        <Card id="stage" title={say.world} tools={tools} job={job}>
          <Brushes />
          <Board frame={frame} />
          <p class="hint">{say.painting}</p>
        </Card>
        <div>
          <Watch frame={frame} isBusy={job.isBusy} />
          <Rules />
        </div>
      </div>
    </div>
  );
}

function Brushes() {
  const say = words.value;
  return (
    <Chips
      hint={say.brushes}
      keys={BRUSHES}
      current={brush.value}
      nameOf={(each) => say.cells[each]}
      onChoose={(each) => {
        brush.value = each;
      }}
    />
  );
}

function Rules() {
  const say = words.value;
  const { rows } = world.value;
  const [height, width] = [rows.length, rows[0].length];
  const rule = (key: "discount" | "slip" | "stepReward", min: number, max: number) => (
    <Slider
      label={say[key]}
      min={min}
      max={max}
      step={0.01}
      value={world.value[key]}
      shown={world.value[key].toFixed(2)}
      onInput={(value) => change({ [key]: value }, key)}
    />
  );
  const side = (key: "height" | "width", value: number, resize: (value: number) => string[]) => (
    <Slider
      label={say[key]}
      min={SIDES.least}
      max={SIDES.most}
      step={1}
      value={value}
      shown={String(value)}
      onInput={(value) => change({ rows: resize(value) }, key)}
    />
  );
  return (
    <Card id="rules" title={say.rules}>
      {rule("discount", 0, 1)}
      {rule("slip", 0, 1)}
      {rule("stepReward", -1, 0.2)}
      {side("height", height, (value) => resized(rows, value, width))}
      {side("width", width, (value) => resized(rows, height, value))}
    </Card>
  );
}

/** A grid goes to the board. A table of any process is solved at the page's discount. */
function Opened({ given }: { given: File }) {
  const job = engine.useJob("opened", { file: given, discount: world.value.discount });
  const close = () => {
    file.value = undefined;
  };
  useEffect(() => {
    if (!job.value?.rows) return;
    change({ rows: job.value.rows });
    close();
  }, [job.value]);
  return (
    <Card
      id="opened"
      title={given.name}
      job={job}
      tools={<IconButton icon="remove" look="bare" label={words.value.dismiss} onClick={close} />}
    >
      {!job.failure && <Rendered markup={job.value?.report} />}
    </Card>
  );
}
