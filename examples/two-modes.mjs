// Two normal bumps, so far apart that no chain crosses between them.
export const parameters = ["x"];

export function logDensity([x]) {
  const [left, right] = [-((x + 10) ** 2) / 2, -((x - 10) ** 2) / 2];
  return Math.max(left, right) + Math.log1p(Math.exp(-Math.abs(left - right)));
}
