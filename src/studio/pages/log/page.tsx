import { Chips } from "../../controls.js";
import "./page.css";
import pages from "studio:page";
import { useEffect, useMemo } from "preact/hooks";
import type { Figure, Words } from "../../../report/figure.js";
import { renderSvg } from "../../../report/svg/render.js";
import { pageName } from "../../address.js";
import { Card, Chart, PictureButtons, plainly, Rendered, SaveButtons, useWidth } from "../../card.js";
import { download } from "../../download.js";
import type { Failure } from "../../engine.js";
import { Choices } from "./choices.js";
import { EXAMPLES, type Example, exampleModel, fromStored } from "./model.js";
import { counted, engine, model } from "./state.js";
import { words } from "./words.js";

export { open, stored } from "./state.js";
export const title = { en: "Event logs", zh: "事件日志" };

export function restore(value: unknown): void {
  model.value = value === undefined ? exampleModel("subscriptions") : fromStored(value);
}

type Flows = ReturnType<typeof engine.useJob<"flows">>;

export function View() {
  const shown = model.value;
  const { data } = shown;
  const say = words.value;
  const flows = engine.useJob("flows", { ...shown, heads: say.heads });
  const found = flows.failure ? undefined : flows.value;
  useEffect(() => {
    if (found && !flows.isBusy) counted.value = { of: shown, json: found.json };
  }, [found, flows.isBusy]);
  const [heading, about] =
    "example" in data ? say.examples[data.example] : "json" in data ? [data.name, say.linked] : [data.files[0].name];
  return (
    <>
      <Chips
        label={say.gallery}
        keys={Object.keys(EXAMPLES) as Example[]}
        current={"example" in data && data.example}
        nameOf={(key) => say.examples[key][0]}
        onChoose={(key) => {
          model.value = exampleModel(key);
        }}
      />
      <div class="heading">
        <h1>{heading}</h1>
        <p>
          {about} {say.drop}
        </p>
      </div>
      <div class="bench">
        <Reading flows={flows} />
        {found && <Diagram flows={flows} />}
      </div>
      {found && (
        <div class="panels">
          <Picture id="common" job={flows} figure={found.bars} words={say.common} />
          <Card id="moves" title={say.moves} job={flows}>
            <Rendered markup={found.table} />
            <p class="hint">{found.listed < found.entries ? say.cut(found.listed, found.entries) : say.unseen}</p>
          </Card>
          <Outlook />
          {!("json" in data) && <Verdict />}
        </div>
      )}
    </>
  );
}

function Reading({ flows }: { flows: Flows }) {
  const say = words.value;
  const found = flows.failure ? undefined : flows.value;
  const exported = async (format: "csv" | "json") => (await engine.ask("exported", { ...model.value, format })).value;
  const save = async (format: "csv" | "json") => {
    const content = await exported(format);
    if (content) download(`chain.${format}`, content);
  };
  const explore = async () => {
    const content = await exported("json");
    if (!content) return;
    pages.get("chain")?.open([new File([content], "fitted.json")]);
    pageName.value = "chain";
  };
  const tools = found && <SaveButtons what={say.chain} formats={["csv", "json"]} save={save} />;
  return (
    <Card id="reading" title={say.reading} job={flows} tools={tools}>
      {!("json" in model.value.data) && <Choices failure={flows.failure} segments={found?.segments ?? []} />}
      {found && (
        <>
          <p>
            {say.size(Math.round(found.transitions), found.size, found.sequences)}{" "}
            {found.neverLeft.length > 0 && say.neverLeft(found.neverLeft)}
          </p>
          <ul class="hint" lang="en">
            {found.notes.map((note) => (
              <li key={note}>{plainly({ message: note })}</li>
            ))}
          </ul>
          <button type="button" onClick={explore}>
            {say.explore}
          </button>
        </>
      )}
    </Card>
  );
}

function Diagram({ flows }: { flows: Flows }) {
  const say = words.value;
  const [box, width] = useWidth();
  const drawing = { ...model.value, words: say.diagram, thinned: say.thinned };
  const job = engine.useJob("diagram", width ? { ...drawing, width, theme: "page" } : undefined);
  const heat = useWorded(flows.value?.heat, say.heat);
  const draw = async () => (heat ? renderSvg(heat) : (await engine.ask("diagram", { ...drawing, width: 900 })).value);
  return (
    <Card id="stage" title={say.flows} job={job} tools={<PictureButtons name="flows" what={say.flows} draw={draw} />}>
      <div ref={box} class="scene">
        {heat ? <Chart figure={heat} /> : <Rendered markup={job.value} />}
      </div>
    </Card>
  );
}

function Outlook() {
  const job = engine.useJob("outlook", model.value);
  const say = words.value;
  const kind = job.value?.kind ?? "shares";
  return (
    <Picture id="outlook" job={job} figure={job.value?.figure} words={say[kind]}>
      {job.value || job.isBusy ? say.assumes : say.noOutlook}
    </Picture>
  );
}

function Verdict() {
  const { data, settings } = model.value;
  const job = engine.useJob("verdict", { data, settings });
  const say = words.value;
  const found = job.failure ? undefined : job.value;
  return (
    <Card id="markov" title={say.isMarkov} job={job}>
      {found && (
        <>
          <p>
            <b>{say.verdicts[found.verdict]}</b>
          </p>
          <ul class="tests">
            {found.tests.map(({ kind, steps, rejected }) => (
              <li key={`${kind}${steps}`} class={rejected ? "rejected" : undefined}>
                {rejected ? "✗" : "✓"} {say.assumption(kind, steps)}
              </li>
            ))}
          </ul>
          <ul lang="en">
            {found.findings.map((finding) => (
              <li key={finding}>{finding}</li>
            ))}
          </ul>
        </>
      )}
    </Card>
  );
}

function useWorded(figure: Figure | undefined, given: Words): Figure | undefined {
  return useMemo(() => figure && { ...figure, words: { ...figure.words, ...given } }, [figure, given]);
}

interface PictureProps {
  id: string;
  job: { isBusy: boolean; failure?: Failure };
  figure?: Figure;
  words: Words;
  children?: string;
}

function Picture({ id, job, figure, words, children }: PictureProps) {
  const worded = useWorded(job.failure ? undefined : figure, words);
  const tools = <PictureButtons name={id} what={words.title} draw={async () => worded && renderSvg(worded)} />;
  return (
    <Card id={id} title={words.title} job={job} tools={tools}>
      <Chart figure={worded} />
      {children && <p class="hint">{children}</p>}
    </Card>
  );
}
