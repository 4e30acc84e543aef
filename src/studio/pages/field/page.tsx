import "./page.css";
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Image } from "../../../core/image.js";
import { grouped } from "../../../core/words.js";
import { Card, SaveButtons } from "../../card.js";
import { Chips, Slider } from "../../controls.js";
import { download } from "../../download.js";
import { engineFor } from "../../engine.js";
import type * as jobs from "./jobs.js";
import { checked, FIRST, MOST_LABELS, MOST_NOISE, MOST_SMOOTHNESS, type Model, SCENES } from "./model.js";
import { words } from "./words.js";

const engine = engineFor<typeof jobs>("field");
const model = signal(FIRST);
const opened = signal<File | undefined>();

export const title = { en: "Images", zh: "图像" };
export const stored = model;

export function restore(value: unknown): void {
  model.value = checked(value);
}

export function open([file]: File[]): void {
  opened.value = file;
}

function change(part: Partial<Model>): void {
  model.value = { ...model.value, ...part };
}

export function View() {
  const say = words.value;
  const job = engine.useJob("segmented", { model: model.value, file: opened.value });
  const result = job.failure ? undefined : job.value;
  const [heading, lesson] = opened.value ? [opened.value.name, say.own] : say.scenes[model.value.scene];
  const show = (scene: Model["scene"]) => {
    opened.value = undefined;
    change({ scene });
  };
  return (
    <>
      <Chips
        label={say.gallery}
        keys={SCENES}
        current={!opened.value && model.value.scene}
        nameOf={(scene) => say.scenes[scene][0]}
        onChoose={show}
      />
      <div class="heading">
        <h1>{heading}</h1>
        <p>{lesson}</p>
      </div>
      <div class="image-pair">
        <Picture id="image" title={say.image} image={result?.image} />
        <Picture id="regions" title={say.found} image={result?.found} job={job} />
      </div>
      <div class="image-pair">
        <Settings />
        <Card id="field-result" title={say.result}>
          {result && <Findings {...result} />}
        </Card>
      </div>
    </>
  );
}

function Settings() {
  const say = words.value;
  const slider = (key: "smoothness" | "noise" | "labels", min: number, max: number, step: number) => (
    <Slider
      label={say[key]}
      min={min}
      max={max}
      step={step}
      value={model.value[key]}
      shown={String(model.value[key])}
      onInput={(value) => change({ [key]: value })}
    />
  );
  return (
    <Card id="field-settings" title={say.settings}>
      {slider("smoothness", 0, MOST_SMOOTHNESS, 0.1)}
      {!opened.value && slider("noise", 0, MOST_NOISE, 0.1)}
      {slider("labels", 2, MOST_LABELS, 1)}
      <Chips<4 | 8>
        keys={[4, 8] as const}
        current={model.value.neighbors}
        nameOf={say.neighbors}
        onChoose={(neighbors) => change({ neighbors })}
      />
      <p class="hint">{say.drop}</p>
    </Card>
  );
}

function Findings({ accuracy, energy, boundaryEnergy, regions }: Awaited<ReturnType<typeof jobs.segmented>>) {
  const say = words.value;
  const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
  const rows = [
    ...(accuracy === undefined ? [] : [[say.right, percent(accuracy)]]),
    [say.energy, grouped(Math.round(energy))],
    [say.boundaries, grouped(Math.round(boundaryEnergy))],
  ];
  return (
    <div class="blocks">
      <dl class="facts">
        {rows.flatMap(([name, value]) => [<dt key={name}>{name}</dt>, <dd key={`${name} value`}>{value}</dd>])}
      </dl>
      <ul>
        {regions.map(({ colour, share, mean }) => (
          <li key={colour.join()}>
            <span class="swatch" style={{ background: `rgb(${colour.join()})` }} />
            {say.region(percent(share), mean.map(Math.round).join(", "))}
          </li>
        ))}
      </ul>
    </div>
  );
}

function Picture({ image, ...card }: Pick<Parameters<typeof Card>[0], "id" | "title" | "job"> & { image?: Image }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    if (!image) return;
    const { width, height, channels, values } = image;
    const pixels = new ImageData(width, height);
    for (let at = 0; at < pixels.data.length; at++)
      pixels.data[at] = at % 4 === 3 ? 255 : values[(at >> 2) * channels + ((at % 4) % channels)];
    canvas.current?.getContext("2d")?.putImageData(pixels, 0, 0);
  }, [image]);
  const save = () => canvas.current?.toBlob((blob) => blob && download(`${card.id}.png`, blob));
  return (
    <Card {...card} tools={<SaveButtons what={card.title} formats={["png"]} save={save} />}>
      {image && <canvas ref={canvas} width={image.width} height={image.height} role="img" aria-label={card.title} />}
    </Card>
  );
}
