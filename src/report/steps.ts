import type { Line, Step, Term } from "../chain/explain.js";
import { oneOf } from "../core/options.js";
import { printable } from "../core/words.js";
import { type Fraction, formatFraction } from "../exact/fraction.js";

export const STEP_FORMATS = ["text", "markdown", "latex"] as const;

/**
 * A worked solution as numbered steps. Markdown has its formulas between `$$`; LaTeX is a fragment that needs `amsmath`.
 *
 * @example
 * renderSteps(explain(exactChain([[0.5, 0.5], [0.25, 0.75]]))).includes("π(1) = 2 · 1/3 = 2/3"); // => true
 */
export function renderSteps(steps: readonly Step[], format: (typeof STEP_FORMATS)[number] = "text"): string {
  oneOf(format, "format", STEP_FORMATS);
  if (format === "text")
    return `${steps.map((step, at) => [`${at + 1}. ${printable(step.text)}`, ...plainLines(step)].join("\n")).join("\n\n")}\n`;
  if (format === "markdown") {
    const item = ({ text, lines }: Step, at: number) =>
      `**${at + 1}.** ${inMarkdown(text)}\n${lines.length > 0 ? `\n$$\n${aligned(lines, "aligned")}\n$$\n` : ""}`;
    return steps.map(item).join("\n");
  }
  const item = ({ text, lines }: Step) =>
    `\\item ${inLatex(text)}\n${lines.length > 0 ? `${aligned(lines, "align*")}\n` : ""}`;
  return `\\begin{enumerate}\n${steps.map(item).join("")}\\end{enumerate}\n`;
}

/** A step's formulas in plain text, indented. */
export function plainLines({ lines }: Step): string[] {
  const term = ({ factors, unknown }: Term) =>
    [factors.map(formatFraction).join(" · "), unknown && `${unknown.symbol}(${unknown.state})`]
      .filter(Boolean)
      .join(" ");
  return lines.map((line) => `     ${printable(line.map((sum) => sum.map(term).join(" + ")).join(" = "))}`);
}

function aligned(lines: readonly Line[], environment: string): string {
  const rows = lines.map((line) => latexSides(line)).map(([first, ...rest]) => `  ${first} &= ${rest.join(" = ")}`);
  return `\\begin{${environment}}\n${rows.join(" \\\\\n")}\n\\end{${environment}}`;
}

/** The sides of an equation, in LaTeX. */
export function latexSides(line: Line, spell = inLatex): string[] {
  const number = ({ n, d }: Fraction) => (d === 1n ? `${n}` : `\\tfrac{${n}}{${d}}`);
  const term = ({ factors, unknown }: Term) =>
    [
      factors.map(number).join(" \\cdot "),
      unknown && `${unknown.symbol.replace("π", "\\pi")}(\\text{${spell(unknown.state)}})`,
    ]
      .filter(Boolean)
      .join(" \\, ");
  return line.map((sum) => sum.map(term).join(" + "));
}

const LATEX_NAMES: Record<string, string> = {
  "\\": "\\textbackslash{}",
  "^": "\\textasciicircum{}",
  "~": "\\textasciitilde{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "`": "\\textasciigrave{}",
  "[": "{[}",
  "]": "{]}",
  π: "\\(\\pi\\)",
};

function inLatex(text: string): string {
  return printable(text)
    .replace(/[\\^~<>|`[\]π{}$&#%_]/g, (special) => LATEX_NAMES[special] ?? `\\${special}`)
    .replace(/"([^"]*)"/g, "``$1''");
}

function inMarkdown(text: string): string {
  return printable(text).replace(/[\\`*_[\]<>&$~|!#]/g, "\\$&");
}
