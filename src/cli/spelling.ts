/** Options of the library that the command line takes as arguments. */
const ARGUMENTS = new Set(["rewards", "weights"]);

/** `burnIn` as `--burn-in`. */
export function flagOf(option: string): string {
  return `--${option.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** Respells the options that a library message names in backticks. Users' text, in double quotes, is left alone. */
export function withFlags(message: string): string {
  return message.replace(
    /"(?:[^"\\]|\\.)*"|`([a-z][a-zA-Z]*)(?:: ([^`]+))?`/g,
    (whole, option?: string, value?: string) =>
      option && !ARGUMENTS.has(option) ? `${flagOf(option)}${value ? ` ${value}` : ""}` : whole,
  );
}

/** How a user who installed the package comes by the files that the examples name. */
export const GET_EXAMPLES = "To get the files in examples/, run: ergodic examples";

/** The end of a help page. Each example is what follows `ergodic`. */
export function examplesHelp(examples: readonly string[]): string {
  const lines = examples.map((example) => `  ergodic ${example}`).join("\n");
  return `\nExamples:\n${lines}${lines.includes("examples/") ? `\n\n${GET_EXAMPLES}` : ""}`;
}
