/** What runs a query: DuckDB in this process, or a Trino cluster. The queries keep to the SQL that both speak. */
export interface Database {
  /** Hands over each row as it comes. */
  query(sql: string, visit: (row: unknown[]) => void): Promise<void>;
  /** The seconds since 1970 of a date or a timestamp. */
  seconds(moment: string): string;
  /** The same of an ISO date, which is in UTC unless it has an offset. It may fail on one that is unlike the first in that. */
  isoSeconds(text: string, haveOffsets: boolean): string;
  /** Text without the spaces and tabs around it. */
  trimmed(text: string): string;
  /** Text in Unicode's normal form. */
  normalized(text: string): string;
}

export function identifier(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function literal(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}

/** With an exponent, since both would take a plain decimal for a fixed-point number. */
export function double(value: number): string {
  return value.toExponential();
}

/** `CASE` over the branches that are given. */
export function cases(
  branches: (readonly [when: string, then: string | number] | false)[],
  otherwise: string | number,
) {
  const whens = branches.flatMap((branch) => (branch ? `WHEN ${branch[0]} THEN ${branch[1]}` : []));
  return whens.length > 0 ? `CASE ${whens.join(" ")} ELSE ${otherwise} END` : String(otherwise);
}

export function commas(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(", ");
}

export async function allRows(database: Database, sql: string): Promise<unknown[][]> {
  const rows: unknown[][] = [];
  await database.query(sql, (row) => rows.push(row));
  return rows;
}
