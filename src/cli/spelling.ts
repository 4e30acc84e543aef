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
