// The two ends of a table of ratings, as the agencies spell them.
const DEFAULT = /^(d|sd|d\/sd|sd\/d|def|default|defaulted)$/i;
const WITHDRAWN = /^(n\.?r\.?|wr|wd|withdrawn|not rated|unrated)$/i;

export function isDefaultName(name: string): boolean {
  return DEFAULT.test(name);
}

export function isWithdrawnName(name: string): boolean {
  return WITHDRAWN.test(name);
}

/** The agencies print these as columns without a row. */
export function isAgencyEnd(name: string): boolean {
  return isDefaultName(name) || isWithdrawnName(name);
}
