import type { ComponentChildren, RefObject } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Figure } from "../report/figure.js";
import { renderSvg } from "../report/svg/render.js";
import { downloadPicture } from "./download.js";
import type { Failure } from "./engine.js";
import { translated } from "./settings.js";

const words = translated({
  en: { save: (what: string, format: string) => `Save as ${format}: ${what}`, working: "Working…" },
  zh: { save: (what: string, format: string) => `保存为 ${format}：${what}`, working: "计算中…" },
});

interface CardProps {
  id: string;
  title: string;
  /** Beside the title. */
  tools?: ComponentChildren;
  job?: { isBusy: boolean; failure?: Failure };
  children: ComponentChildren;
}

export function Card({ id, title, tools, job, children }: CardProps) {
  const isSlow = useIsSlow(job?.isBusy);
  return (
    <section id={id} class={isSlow ? "card slow" : "card"} aria-labelledby={`${id}-title`} aria-busy={job?.isBusy}>
      <header>
        <h2 id={`${id}-title`}>{title}</h2>
        {isSlow && <span class="hint">{words.value.working}</span>}
        <div class="row">{tools}</div>
      </header>
      {job?.failure && <p class="fault">{plainly(job.failure)}</p>}
      {children}
    </section>
  );
}

/** Work that ends sooner than this shows no sign of itself. */
const UNNOTICED_MILLISECONDS = 400;

export function useIsSlow(isBusy = false): boolean {
  const [isSlow, setIsSlow] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setIsSlow(isBusy), isBusy ? UNNOTICED_MILLISECONDS : 0);
    return () => clearTimeout(timer);
  }, [isBusy]);
  return isBusy && isSlow;
}

/** The engine's message, without the backticks round the names of options. Users' text, in quotes, is left alone. */
export function plainly({ message }: Failure): string {
  return message.replace(/("(?:[^"\\]|\\.)*")|`/g, "$1");
}

export function SaveButtons<Format extends string>(props: {
  what: string;
  formats: Format[];
  save(format: Format): void;
}) {
  return props.formats.map((format) => (
    <button
      type="button"
      key={format}
      class="small"
      aria-label={words.value.save(props.what, format.toUpperCase())}
      onClick={() => props.save(format)}
    >
      {format.toUpperCase()}
    </button>
  ));
}

/** `draw` gives the picture as it should stand alone. */
export function PictureButtons({
  name,
  what,
  draw,
}: {
  name: string;
  what: string;
  draw(): Promise<string | undefined>;
}) {
  const save = async (format: "svg" | "png") => {
    const svg = await draw();
    if (svg) await downloadPicture(name, format, svg);
  };
  return <SaveButtons what={what} formats={["svg", "png"]} save={save} />;
}

/** Markup from the report's renderers, which escape all users' text. */
export function Rendered({ markup, box }: { markup?: string; box?: RefObject<HTMLDivElement | null> }) {
  return <div ref={box} class="blocks" dangerouslySetInnerHTML={{ __html: markup ?? "" }} />;
}

/** A figure at the width that it is given. `onDrawn` may add to it, and returns how to undo that. */
export function Chart({ figure, onDrawn }: { figure?: Figure; onDrawn?(svg: SVGSVGElement): () => void }) {
  const [box, width] = useWidth();
  const [markup, setMarkup] = useState<string>();
  useLayoutEffect(() => {
    // A task for each figure lets the browser answer the keyboard between them.
    const timer = setTimeout(async () =>
      setMarkup(figure && width ? await renderSvg(figure, { width, theme: "page" }) : undefined),
    );
    return () => clearTimeout(timer);
  }, [figure, width]);
  useLayoutEffect(() => {
    const svg = box.current?.querySelector("svg");
    return svg ? onDrawn?.(svg) : undefined;
  }, [markup, onDrawn]);
  return <Rendered box={box} markup={markup} />;
}

/** The room for a figure, once it is known. */
export function useWidth() {
  const box = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setWidth(Math.max(200, Math.floor(contentRect.width))));
    observer.observe(box.current as Element);
    return () => observer.disconnect();
  }, []);
  return [box, width] as const;
}

/** Whether the element with this id is on the screen or about to be. What is not need not be worked out yet. */
export function useIsNear(id: string): boolean {
  const [isNear, setIsNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((changes) => setIsNear(changes[changes.length - 1].isIntersecting), {
      rootMargin: "120px",
    });
    observer.observe(document.getElementById(id) as Element);
    return () => observer.disconnect();
  }, [id]);
  return isNear;
}
