import { Chips } from "../../controls.js";
import "./page.css";
import { computed, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { grouped } from "../../../core/words.js";
import type { Figure, Words } from "../../../report/figure.js";
import { formatCell } from "../../../report/numbers.js";
import { renderSvg } from "../../../report/svg/render.js";
import { Card, Chart, PictureButtons, Rendered, SaveButtons } from "../../card.js";
import { download } from "../../download.js";
import { engineFor } from "../../engine.js";
import type * as jobs from "./jobs.js";
import { Settings } from "./settings.js";
import { checked, EXAMPLES, type Example, exampleSetup, type Setup, SHOWN_SEGMENTS } from "./setup.js";
import { words } from "./words.js";

/** A larger file would not fit a link however well it packs. */
const LARGEST_LINKED = 2 ** 20;

const engine = engineFor<typeof jobs>("hidden");
const setup = signal(exampleSetup("earthquakes"));
/** Stays at hand while a fit is tried in its place. */
const saved = signal<string | undefined>();
const isFiltered = signal(false);

export const title = { en: "Hidden states", zh: "隐状态" };
export const stored = computed(() => (typeof setup.value.table === "string" ? setup.value : undefined));

export function restore(value: unknown): void {
  show(value === undefined ? exampleSetup("earthquakes") : checked(value));
}

/** A model applies to the observations that are shown. New observations keep a model that the user opened. */
export async function open(files: File[]): Promise<void> {
  const contents = await Promise.all(files.map(async (file) => ({ name: file.name, table: await contentOf(file) })));
  const isModel = ({ table }: Pick<Setup, "table">) =>
    typeof table === "string" && /^\s*\{.*"emission"\s*:/s.test(table);
  const [model, data] = [contents.find(isModel), contents.find((each) => !isModel(each))];
  const { example, ...before } = setup.value;
  const json = (model?.table as string | undefined) ?? (example ? undefined : before.json);
  show(data ? { ...data, json, states: 2 } : { ...before, json });
}

async function contentOf(file: File): Promise<string | File> {
  const text = file.size <= LARGEST_LINKED ? await file.text() : undefined;
  return text === undefined || /[\0\ufffd]/.test(text) ? file : text;
}

function show(next: Setup): void {
  [setup.value, saved.value] = [next, next.json];
}

export function View() {
  const say = words.value;
  const { example, name, table } = setup.value;
  const header = engine.useJob("header", { name, table });
  const fitting = engine.useJob("found", { setup: setup.value });
  const found = fitting.failure ? undefined : fitting.value;
  const drawing = engine.useJob("pictures", found && { found, isFiltered: isFiltered.value, heads: say.heads });
  const job = { isBusy: fitting.isBusy || drawing.isBusy, failure: fitting.failure ?? drawing.failure };
  const shown = job.failure ? undefined : drawing.value;
  const { bic, iterations, converged } = found?.model ?? {};
  const facts = shown && [
    [say.steps, grouped(shown.steps)],
    [say.logLikelihood, formatCell(shown.logLikelihood, "amount")],
    ...(bic === undefined
      ? []
      : [
          ["BIC", formatCell(bic, "amount")],
          [say.fit, say.updates(iterations as number, converged as boolean)],
        ]),
  ];
  const saving = (what: string, file: string, format: "json" | "csv") => {
    const save = async () => {
      const { value } = found ? await engine.ask("exported", { found, format }) : {};
      if (value) download(file, value);
    };
    return <SaveButtons what={what} formats={[format]} save={save} />;
  };
  const regimeWords = {
    title: say.regimes,
    x: found?.seen.index?.name ?? say.step,
    y: say.probability,
    note: shown?.regimes.words.note && say.merged,
  };
  return (
    <>
      <Chips
        label={say.gallery}
        keys={Object.keys(EXAMPLES) as Example[]}
        current={example}
        nameOf={(key) => say.examples[key][0]}
        onChoose={(key) => show(exampleSetup(key))}
      />
      <div class="heading">
        <h1>{example ? say.examples[example][0] : name}</h1>
        {example && <p>{say.examples[example][1]}</p>}
      </div>
      <div class="bench of-regimes">
        <Card id="hidden-settings" title={say.settings} job={job}>
          <Settings
            setup={setup.value}
            names={(!header.failure && header.value) || []}
            observed={setup.value.columns ?? found?.seen.columns ?? []}
            saved={saved.value}
            change={(part) => {
              setup.value = { ...setup.value, ...part };
            }}
          />
          <div class="blocks">
            <dl class="facts">
              {facts?.flatMap(([key, value]) => [<dt key={key}>{key}</dt>, <dd key={`${key} value`}>{value}</dd>])}
            </dl>
            <ul lang="en">
              {found?.notes.map((note) => (
                <li key={note}>{note.replaceAll("`", "")}</li>
              ))}
            </ul>
          </div>
          <p class="hint">{say.own}</p>
        </Card>
        {shown && (
          <Picture id="regimes" figure={shown.regimes} given={regimeWords} isBusy={job.isBusy}>
            <Chips
              keys={[0, 1]}
              current={Number(isFiltered.value)}
              nameOf={(at) => say.views[at]}
              onChoose={(at) => {
                isFiltered.value = at === 1;
              }}
            />
          </Picture>
        )}
      </div>
      {shown && (
        <div class="panels of-regimes">
          <Card id="hidden-states" title={say.stateCard} tools={saving(say.stateCard, "model.json", "json")}>
            <Rendered markup={shown.states} />
            <h3>{say.transitions}</h3>
            <Rendered markup={shown.transitions} />
          </Card>
          <Card id="segments" title={say.segments} tools={saving(say.segments, "steps.csv", "csv")}>
            <Rendered markup={shown.segments} />
            {shown.segmentCount > SHOWN_SEGMENTS && (
              <p class="hint">{say.firstOf(SHOWN_SEGMENTS, shown.segmentCount)}</p>
            )}
          </Card>
          {shown.trellis && (
            <Picture id="trellis" figure={shown.trellis} given={say.trellis(shown.trellis.path.length)}>
              <p class="hint">{say.nodes}</p>
            </Picture>
          )}
        </div>
      )}
    </>
  );
}

function Picture(props: { id: string; figure: Figure; given: Words; isBusy?: boolean; children: ComponentChildren }) {
  const { id, figure, given, isBusy = false, children } = props;
  const worded = useMemo(() => ({ ...figure, words: given }), [figure, JSON.stringify(given)]);
  const tools = <PictureButtons name={id} what={given.title} draw={() => renderSvg(worded, { width: 900 })} />;
  return (
    <Card id={id} title={given.title} tools={tools} job={{ isBusy }}>
      <Chart figure={worded} />
      {children}
    </Card>
  );
}
