import type { Pictures } from "../commands/command.js";
import { InputError } from "../core/errors.js";
import { wholeNumber } from "../core/options.js";
import { counted, quote } from "../core/words.js";
import { type Chunks, endingAmong, separatorFor } from "../io/source.js";
import { writeRecords } from "../io/write-csv.js";
import type { Blocks } from "../report/blocks.js";
import { type Part, picturesIn, sheetsIn } from "../report/parts.js";
import { pictureFile } from "../report/png.js";

const MOST_NAMED = 8;

/** Refuses a bad name at once, and gives what makes the file from the findings. `which` tells the parts apart. */
export function exporter(file: string, part = 1) {
  const isTable = /sv$/.test(endingAmong(file, ["csv", "tsv", "png", "svg"]));
  const noun = isTable ? "table" : "picture";
  wholeNumber(part, "part", 1);
  const titles = (parts: Part<unknown>[]) =>
    parts
      .slice(0, MOST_NAMED)
      .map(({ title }, at) => `${at + 1} ${quote(title)}`)
      .join(", ") + (parts.length > MOST_NAMED ? " and more" : "");
  function chosen<Content>(parts: Part<Content>[]) {
    if (part > parts.length) {
      const mend =
        parts.length > 0 ? `Give \`part\` one of ${titles(parts)}.` : "Give `report` or `json` for the whole answer.";
      throw new InputError("bad-option", `The answer has ${counted(parts.length, noun)}.`, mend, { file });
    }
    const which =
      parts.length > 1
        ? `That is ${noun} ${part} of ${parts.length}. \`part\` picks among ${titles(parts)}.`
        : undefined;
    return { ...parts[part - 1], which };
  }
  return async (
    describe: (draw?: Pictures, mostShown?: number) => Blocks,
  ): Promise<{ chunks: Chunks; which?: string }> => {
    if (isTable) {
      const { content, which } = chosen(sheetsIn(describe(undefined, Infinity)));
      return { chunks: writeRecords(content.names, content.rows(), separatorFor(file)), which };
    }
    const { content, which } = chosen(picturesIn(describe(await import("../report/pictures.js"))));
    const { renderSvg } = await import("../report/svg/render.js");
    return { chunks: [await pictureFile(await renderSvg(content), file)], which };
  };
}
