import { grouped } from "../../../core/words.js";
import type { frame } from "./jobs.js";
import { words } from "./words.js";

const [WIDTH, HEIGHT, CELL] = [600, 168, 30];
/** The line winds through this many rows and columns, and the servers stand in as many rows. */
const [ROWS, COLUMNS] = [5, 10];
const DOOR = COLUMNS * CELL + 20;

/** Those who wait, with the first nearest the door, and the servers beyond it. */
export function Scene({ model: { servers, room }, inSystem }: ReturnType<typeof frame>) {
  const [busy, waiting] = [Math.min(inSystem, servers), Math.max(0, inSystem - servers)];
  const places = ROWS * COLUMNS;
  const isCut = waiting > places;
  const rows = Math.min(ROWS, servers);
  const y = (row: number, count = ROWS) => HEIGHT / 2 + CELL * (row - (count - 1) / 2);
  const seat = (at: number) => {
    const [column, row] = [Math.floor(at / ROWS), at % ROWS];
    return { cx: DOOR - CELL * (column + 1), cy: y(column % 2 ? ROWS - 1 - row : row) };
  };
  const upTo = (count: number) => Array.from({ length: count }, (_, at) => at);
  const description = words.value.scene(waiting, busy, servers);
  return (
    <div class="hall">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={description}>
        {upTo(room ?? 0).map((at) => (
          <circle key={at} class="place" r={10} {...seat(at)} />
        ))}
        {upTo(isCut ? places - 2 * ROWS : waiting).map((at) => (
          <circle key={at} class="waiting" r={10} {...seat(at)} />
        ))}
        {isCut && (
          <text x={4} y={HEIGHT / 2 + 5}>
            +{grouped(waiting - places + 2 * ROWS)}
          </text>
        )}
        <path class="door" d={`M${DOOR},6V${HEIGHT - 6}`} />
        {upTo(servers).map((at) => (
          <g key={at} transform={`translate(${DOOR + CELL * (Math.floor(at / rows) + 1)} ${y(at % rows, rows)})`}>
            <rect class="place" x={-13} y={-13} width={26} height={26} rx={4} />
            {at < busy && <circle class="served" r={10} />}
          </g>
        ))}
      </svg>
      <p aria-hidden="true">{description}</p>
    </div>
  );
}
