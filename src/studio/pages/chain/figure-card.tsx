import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Figure, Series, Words } from "../../../report/figure.js";
import { renderSvg } from "../../../report/svg/render.js";
import { Card, Chart, PictureButtons } from "../../card.js";
import type { Failure } from "../../engine.js";
import { followStep } from "./motion.js";
import { words } from "./words.js";

/** A figure in the page's own words. `mark` singles out a place in a series. */
export function useWorded(figure: Figure | undefined, given: Words, mark?: number): Figure | undefined {
  const { cut } = words.value;
  return useMemo(() => {
    if (!figure) return undefined;
    const note = figure.words.note && cut(figure.kind, figure.words.note);
    return { ...figure, words: { note, ...given }, ...(mark !== undefined && { mark }) };
  }, [figure, JSON.stringify(given), mark]);
}

interface FigureCardProps {
  id: string;
  job: { isBusy: boolean; failure?: Failure };
  figure?: Figure;
  words: Words;
  mark?: number;
  followsStep?: boolean;
  /** The player's step at the right edge, if that is not the figure's last x. */
  lastStep?: number;
  children?: ComponentChildren;
}

export function FigureCard({ id, job, figure, words, mark, followsStep, lastStep, children }: FigureCardProps) {
  const worded = useWorded(job.failure ? undefined : figure, words, mark);
  const onDrawn = useMemo(
    () => (followsStep && figure ? (svg: SVGSVGElement) => followStep(svg, figure as Series, lastStep) : undefined),
    [figure],
  );
  const tools = <PictureButtons name={id} what={words.title} draw={async () => worded && renderSvg(worded)} />;
  return (
    <Card id={id} title={words.title} job={job} tools={tools}>
      <Chart figure={worded} onDrawn={onDrawn} />
      {children}
    </Card>
  );
}
