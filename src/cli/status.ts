import type { Progress } from "../core/progress.js";
import { grouped } from "../core/words.js";

/** Work that ends sooner than this shows no status. */
const PATIENCE_MILLISECONDS = 700;
const CLEAR_LINE = "\x1b[2K";

/** One line on a terminal that tells how far long work has come. Elsewhere it is silent. */
export function statusLine(): { onProgress?(progress: Progress): void; clear(): void } {
  const started = performance.now();
  let shown = false;
  const onProgress = ({ phase, done, total }: Progress) => {
    if (performance.now() - started < PATIENCE_MILLISECONDS) return;
    // The cursor rests at the start of the line, so that whatever comes next, Ctrl-C too, writes over it.
    process.stderr.write(`${CLEAR_LINE}${phase}: ${total ? `${Math.floor((100 * done) / total)}%` : grouped(done)}\r`);
    shown = true;
  };
  return { ...(process.stderr.isTTY && { onProgress }), clear: () => shown && process.stderr.write(CLEAR_LINE) };
}
