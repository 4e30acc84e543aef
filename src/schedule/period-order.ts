/** Names that have an order round a year or a week, by their first letters. */
export const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
export const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const ROUNDS = [
  [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
  ],
  ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"],
  ["winter", "spring", "summer", "autumn"],
];

/**
 * The order of periods that were listed in some order. Tools sort names by the alphabet, so numbers and the names of
 * the calendar are put right. A round may start anywhere, as a year of accounts does.
 */
export function periodOrder(labels: readonly string[]): number[] {
  const listed = [...labels.keys()];
  const lower = labels.map((label) =>
    label
      .toLowerCase()
      .replace(/\.$/, "")
      .replace(/^fall$/, "autumn"),
  );
  const rounds = ROUNDS.map((names) =>
    lower.map((label) => names.findIndex((name) => label.length >= 3 && name.startsWith(label))),
  );
  const round = rounds.find((places) => !places.includes(-1));
  if (round) {
    const falls = round.filter((place, at) => place > round[(at + 1) % round.length]).length;
    return falls <= 1 ? listed : listed.sort((a, b) => round[a] - round[b]);
  }
  const numbers = periodNumbers(labels);
  return numbers ? listed.sort((a, b) => numbers[a] - numbers[b]) : listed;
}

/** The number in each label, if they are `7`, `40-44` or `85+`, perhaps all after one word. */
export function periodNumbers(labels: readonly string[]): number[] | undefined {
  const parts = labels.map((label) => /^(\p{L}*)[\s_]*(\d+(?:\.\d+)?)\s*(?:\+|(?:-|–|to)\s*\d+)?$/u.exec(label));
  if (!parts.every((part) => part && part[1] === parts[0]?.[1])) return undefined;
  const numbers = parts.map((part) => Number(part?.[2]));
  return new Set(numbers).size === numbers.length ? numbers : undefined;
}
