// What runs in the worker.
import { findings, worstOf } from "../../../commands/mcmc/findings.js";
import { readDraws } from "../../../io/draws/read.js";
import { diagnose } from "../../../mcmc/diagnostics/diagnose.js";
import { rankFigure, traceFigure } from "../../../report/draw-figures.js";
import { renderHtml } from "../../../report/html.js";

export { frame, landscape } from "./walking.js";

/** What `ergodic diagnose` says of these files. */
export async function diagnosed({ files }: { files: File[] }) {
  const sources = files.map(async (file) => ({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) }));
  const { draws, statistics, notes } = await readDraws(await Promise.all(sources));
  const result = diagnose(draws, statistics);
  const figures = worstOf(result).map((at) => {
    const name = result.parameters[at];
    const chains = draws.get(name) as Float64Array[];
    return { name, trace: traceFigure(name, chains), ranks: rankFigure(name, chains) };
  });
  const markup = await renderHtml([...findings(result), notes.length > 0 && { kind: "list", items: notes }], {
    level: 3,
  });
  return { markup, figures };
}
