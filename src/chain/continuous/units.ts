const DAY = 86_400;

/** The units of a rate, in seconds. A year has 365.25 days, and a month is a twelfth of it. */
export const TIME_UNITS = {
  second: 1,
  minute: 60,
  hour: 3600,
  day: DAY,
  week: 7 * DAY,
  month: 30.4375 * DAY,
  year: 365.25 * DAY,
};

export type TimeUnit = keyof typeof TIME_UNITS;
export const TIME_UNIT_NAMES = Object.keys(TIME_UNITS) as TimeUnit[];
