import { InputError } from "../core/errors.js";
import { listed, quote } from "../core/words.js";
import { endingAmong } from "../io/source.js";
import type { Figure } from "../report/figure.js";
import { VIEW_NAMES } from "../report/plot.js";
import { pictureFile } from "../report/png.js";
import { renderSvg, type SvgOptions } from "../report/svg/render.js";
import { VIEWS, type ViewName } from "../report/views.js";
import { chainFile } from "./chain-input.js";
import { command, type Input } from "./command.js";
import { choice, fromOption, list, number, startFrom, text } from "./option.js";
import { withUnits } from "./span-option.js";

const viewOptions = {
  from: { ...fromOption, help: `evolution: ${fromOption.help}` },
  steps: number("evolution: how far (default: until it settles); heatmap: the power (default: 1)", "N"),
  time: withUnits(number("evolution and heatmap: the same for a chain of rates, in their unit", "T")),
  show: list("evolution: a state or named set to follow, of up to 8", "STATE"),
  top: number("spectrum: only the K leading eigenvalues (default: all, or 20 of more than 1,000)", "K"),
  epsilon: number("mixing: how near counts as mixed (default: 0.25)", "E"),
  to: list("hitting: a state or label to reach (default: any closed class)", "STATE"),
};

/** Refuses what does not fit the picture, before a large model is read. */
const viewInput: Input<ViewName> = {
  help: VIEW_NAMES.join(", "),
  async read([word], given) {
    const view = VIEW_NAMES.find((name) => name === word.toLowerCase());
    if (!view)
      throw new InputError(
        "bad-option",
        `There is no picture called ${quote(word)}.`,
        `They are ${listed(VIEW_NAMES, 20)}.`,
      );
    const takes = (name: ViewName, key: string) => (VIEWS[name].keys as string[]).includes(key);
    const stray = Object.keys(viewOptions).find((key) => key in given && !takes(view, key));
    if (stray) {
      const problem = `\`${stray}\` is for ${listed(VIEW_NAMES.filter((name) => takes(name, stray)))}, not for ${view}.`;
      throw new InputError("bad-option", problem, "Leave it out.");
    }
    return { value: view };
  },
};

/** Under this key, how to draw the figure stays out of the JSON. */
const LOOK = Symbol("look");
type Plotted = { figure: Figure; [LOOK]: SvgOptions };

const svgOf = (result: Plotted) => renderSvg(result.figure, result[LOOK]);

export default command({
  summary: "a picture: the diagram, evolution, spectrum, heat map, mixing curve and more",
  examples: [
    "plot diagram examples/weather.csv -o weather.svg",
    "plot evolution examples/gamblers-ruin.csv --from 2 --steps 20 -o ruin.png",
    "plot heatmap examples/three-wells.csv --steps 10 --theme dark -o wells.svg",
  ],
  inputs: { picture: viewInput, model: chainFile },
  options: {
    ...viewOptions,
    title: text("the title, in place of the usual one", "TEXT"),
    width: number("in pixels (default: 640; a diagram, what it needs); a PNG has twice as many", "W"),
    theme: choice("the colours (default: light)", ["light", "dark"]),
  },
  run({ picture, model }, { title, width, theme, from, ...options }): Plotted {
    const figure = VIEWS[picture].figure(model, { ...options, from: startFrom(model.states, from) });
    return {
      figure: { ...figure, words: { ...figure.words, title: title ?? figure.words.title } },
      [LOOK]: { width, theme },
    };
  },
  describe: ({ figure }) => [figure],
  output: {
    help: "write a .svg or .png file (default: SVG on standard output)",
    check: (file) => endingAmong(file, ["svg", "png"]),
    write: async (result, file) => [await pictureFile(await svgOf(result), file)],
  },
  stream: async (result) => [`${await svgOf(result)}\n`],
});
