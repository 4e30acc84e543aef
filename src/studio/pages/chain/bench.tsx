import { Chips } from "../../controls.js";
import "./page.css";
import { computed } from "@preact/signals";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { Card, Rendered, SaveButtons } from "../../card.js";
import { download } from "../../download.js";
import { IconButton } from "../../icon.js";
import type { Page } from "../../page.js";
import { language } from "../../settings.js";
import { DampingSlider } from "./choices.js";
import { useTimeline } from "./clock.js";
import { Editor } from "./editor.js";
import { type Example, exampleModel, GALLERY, isEdited } from "./gallery.js";
import { type Grid, isGrid } from "./model.js";
import { Opening } from "./opening.js";
import { Panels } from "./panels.js";
import { type Overview, useHitting, useOverview } from "./results.js";
import { Stage } from "./stage.js";
import { defaultModel, engine, enter, good, goodOn, model, open, paste, shelf, show, versions } from "./state.js";
import { fromStored, toStored } from "./stored.js";
import { words } from "./words.js";

/** With more states than this, the right column is much the longer. */
const MOST_BALANCED = 6;

/** A page on this bench. Each has the examples of one kind of time, and keeps a model of its own, which may be of either. */
export function pageOf(time: Grid["time"]): Omit<Page, "title"> {
  return {
    View() {
      useLayoutEffect(() => enter(time), []);
      return shelf.value === time ? <Bench /> : null;
    },
    stored: computed(() => toStored(goodOn[time].value)),
    restore(value) {
      enter(time);
      show(value === undefined ? defaultModel(time) : fromStored(value));
    },
    open(files) {
      enter(time);
      open(files);
    },
  };
}

function Bench() {
  const overview = useOverview();
  const hitting = useHitting();
  const { source } = good.value;
  const timeline = useTimeline((isGrid(source) ? source : overview.value)?.time === "continuous");
  useEffect(listenToKeys, []);
  return (
    <>
      <Heading />
      <Opening />
      <div class={(overview.value?.shown.length ?? 0) > MOST_BALANCED ? "bench long" : "bench"}>
        <div class="column">
          <Matrix overview={overview.value} />
          <Card id="verdict" title={words.value.verdict} job={overview}>
            {!overview.failure && <Rendered markup={overview.value?.verdict} />}
          </Card>
        </div>
        <Stage job={overview} timeline={timeline} hitting={hitting.failure ? undefined : hitting.value} />
      </div>
      {overview.value && <Panels overview={overview.value} hitting={hitting} timeline={timeline} />}
    </>
  );
}

function Heading() {
  const { example, name } = model.value;
  const [heading, , lesson] = GALLERY.get(example ?? "")?.words[language.value] ?? [name ?? words.value.untitled];
  return (
    <>
      <Chips
        label={words.value.gallery}
        keys={[...GALLERY].flatMap(([key, { time = "discrete" }]) => (time === shelf.value ? key : []))}
        current={example}
        nameOf={(key) => (GALLERY.get(key) as Example).words[language.value][0]}
        onChoose={(key) => show(exampleModel(key, language.value))}
      />
      <div class="heading">
        <h1>{heading}</h1>
        {lesson && <p>{lesson}</p>}
      </div>
    </>
  );
}

function Matrix({ overview }: { overview?: Overview }) {
  const { source, damping } = model.value;
  const say = words.value;
  const isDiscrete = (isGrid(source) ? source : overview)?.time !== "continuous";
  const title = !isDiscrete ? say.rates : isEdited(model.value) ? say.edited : say.matrix;
  const save = async (format: "csv" | "json") => {
    const { value } = await engine.ask("exported", { source: good.value.source, format });
    if (value) download(`chain.${format}`, value);
  };
  const tools = (
    <>
      <IconButton icon="undo" look="bare" label={say.undo} disabled={!versions.canUndo.value} onClick={versions.undo} />
      <IconButton icon="redo" look="bare" label={say.redo} disabled={!versions.canRedo.value} onClick={versions.redo} />
      <SaveButtons what={title} formats={["csv", "json"]} save={save} />
    </>
  );
  return (
    <Card id="matrix" title={title} tools={tools}>
      {isGrid(source) ? <Editor grid={source} /> : overview && <p>{say.held(overview.size, overview.moves)}</p>}
      {isDiscrete && (
        <div class="damping">
          <DampingSlider />
          <p class="hint">{damping === 1 ? say.follows : say.forgets(damping.toFixed(2), (1 - damping).toFixed(2))}</p>
        </div>
      )}
    </Card>
  );
}

/** Undo, redo, and pasting a table anywhere on the page. */
function listenToKeys(): () => void {
  const listening = new AbortController();
  // Other text fields keep the browser's own undo and paste.
  const isOurs = ({ target }: Event) => !(target as Element).closest?.("input[type=text]:not(.matrix input)");
  const onKey = (event: KeyboardEvent) => {
    const key = event.key?.toLowerCase();
    if (!(event.ctrlKey || event.metaKey) || (key !== "z" && key !== "y") || !isOurs(event)) return;
    event.preventDefault();
    (key === "y" || event.shiftKey ? versions.redo : versions.undo)();
  };
  const onPaste = (event: ClipboardEvent) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    if (!/[\t\n]/.test(text.trim()) || !isOurs(event)) return;
    event.preventDefault();
    const { row, column } = (event.target as HTMLElement).dataset ?? {};
    paste(text, words.value.pastedName, Number(column) >= 0 ? [Number(row), Number(column)] : undefined);
  };
  addEventListener("keydown", onKey, listening);
  addEventListener("paste", onPaste, listening);
  return () => listening.abort();
}
