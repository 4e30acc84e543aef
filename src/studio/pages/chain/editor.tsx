import "./editor.css";
import { useState } from "preact/hooks";
import { brief, widthOf } from "../../../report/svg/drawing.js";
import { IconButton } from "../../icon.js";
import { type Fault, type Grid, MOST_EDITED, withCells, withNewState, withoutState } from "./model.js";
import { change, checked, model, versions } from "./state.js";
import { words } from "./words.js";

/** In a larger matrix, Tab passes through one row only, and the arrow keys reach the others. */
const MOST_TABBED = 6;
/** The column of the names. */
const NAME = -1;

export function Editor({ grid }: { grid: Grid }) {
  const { states, cells, time } = grid;
  const [rows, say] = [checked.value, words.value];
  const [current, setCurrent] = useState(0);
  const isRates = time === "continuous";
  const faulty = rows.findIndex(({ fault }) => fault);
  const fault = rows[faulty]?.fault;
  return (
    <>
      <div
        class="matrix"
        style={widthsOf(grid)}
        onFocusIn={({ target }) => setCurrent((row) => Number((target as HTMLElement).dataset.row ?? row))}
      >
        <table>
          <thead>
            <tr>
              <th scope="col">{say.corner}</th>
              {states.map((name, column) => (
                <th scope="col" key={column} title={name}>
                  <span>{name.trim() || "?"}</span>
                </th>
              ))}
              <th scope="col">{say.sum}</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {rows.map(({ values, sum, cellFaults, nameFault, fault }, row) => {
              const isTabbed = states.length <= MOST_TABBED || row === Math.min(current, states.length - 1);
              const isScaled = !isRates && !fault && Math.abs(sum - 1) > 1e-9;
              return (
                <tr key={row} class={fault === "zeroRow" ? "empty" : undefined}>
                  <th scope="row">
                    <Cell
                      row={row}
                      column={NAME}
                      text={states[row]}
                      label={say.stateName(row + 1)}
                      fault={nameFault}
                      isTabbed={isTabbed}
                    />
                  </th>
                  {values.map((value, column) => (
                    <td key={column}>
                      {isRates && column === row ? (
                        <span class="derived">{brief(-sum)}</span>
                      ) : (
                        <Cell
                          row={row}
                          column={column}
                          text={cells[row][column]}
                          label={say.cell(states[row], states[column])}
                          fault={fault === "zeroRow" ? fault : cellFaults[column]}
                          share={(!fault && value / sum) || 0}
                          isScaled={isScaled}
                          isTabbed={isTabbed}
                        />
                      )}
                    </td>
                  ))}
                  <td class="derived">{brief(isRates ? 0 * sum : sum)}</td>
                  <td>
                    <RemoveButton row={row} name={states[row]} isOnly={states.length === 1} isTabbed={isTabbed} />
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      <div class="under">
        <IconButton
          icon="add"
          label={say.add}
          disabled={states.length >= MOST_EDITED}
          onClick={() => change({ source: withNewState(grid, say.newState) })}
        />
        <div id="editor-fault" role="status">
          {fault ? (
            <p class="fault">{`${say.inRow(states[faulty].trim() || String(faulty + 1))}${say.faults[fault]} ${say.lastGood}`}</p>
          ) : (
            <p class="hint">{isRates ? say.typingRates : say.typing}</p>
          )}
        </div>
      </div>
    </>
  );
}

/** Room for the longest name and the longest number, within reason. */
function widthsOf({ states, cells }: Grid) {
  return {
    "--names": `${Math.min(10, Math.max(...states.map(widthOf)) / 10 + 1.8)}em`,
    "--digits": Math.min(8, Math.max(...cells.flat().map((text) => text.length))),
  };
}

const currentGrid = () => model.value.source as Grid;

interface CellProps {
  row: number;
  column: number;
  text: string;
  label: string;
  fault?: Fault;
  /** Of its row. It is shown under the text if that `isScaled`. */
  share?: number;
  isScaled?: boolean;
  isTabbed: boolean;
}

/** Its props are plain values and it reads a signal, so it is drawn again only when it changes. */
function Cell({ row, column, text, label, fault, share = 0, isScaled, isTabbed }: CellProps) {
  const { faults } = words.value;
  const write = (typed: string) => {
    const grid = currentGrid();
    const source =
      column === NAME ? { ...grid, states: grid.states.with(row, typed) } : withCells(grid, row, column, [[typed]]);
    change({ source }, `${row} ${column}`);
  };
  return (
    <>
      <input
        type="text"
        value={text}
        class={column !== NAME && Number(text) === 0 ? "zero" : isScaled ? "scaled" : undefined}
        style={{ "--share": share }}
        data-row={row}
        data-column={column}
        aria-label={label}
        aria-invalid={Boolean(fault)}
        aria-describedby={fault && "editor-fault"}
        title={fault && faults[fault]}
        tabIndex={isTabbed ? 0 : -1}
        autocomplete="off"
        spellcheck={false}
        onInput={({ currentTarget }) => write(currentTarget.value)}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onKeyDown={(event) => moveFocus(event, row, column)}
      />
      {isScaled && share > 0 && <small>{brief(share)}</small>}
    </>
  );
}

function RemoveButton({
  row,
  name,
  isOnly,
  isTabbed,
}: {
  row: number;
  name: string;
  isOnly: boolean;
  isTabbed: boolean;
}) {
  const remove = () => {
    // The last row's button goes with it.
    if (row === currentGrid().states.length - 1) cellAt(row - 1, NAME)?.focus();
    versions.change(withoutState(model.value, currentGrid(), row));
  };
  return (
    <IconButton
      icon="remove"
      look="bare"
      label={words.value.remove(name)}
      disabled={isOnly}
      tabIndex={isTabbed ? 0 : -1}
      onClick={remove}
    />
  );
}

const cellAt = (row: number, column: number) =>
  document.querySelector<HTMLElement>(`.matrix [data-row="${row}"][data-column="${column}"]`);

/** As in a spreadsheet. Left and right leave a cell only from the end of its text. */
function moveFocus(event: KeyboardEvent, row: number, column: number): void {
  const { selectionStart, selectionEnd, value } = event.target as HTMLInputElement;
  const down = Number(event.key === "ArrowDown" || event.key === "Enter") - Number(event.key === "ArrowUp");
  const right =
    Number(event.key === "ArrowRight" && selectionEnd === value.length) -
    Number(event.key === "ArrowLeft" && selectionStart === 0);
  if ((!down && !right) || event.isComposing || event.shiftKey) return;
  // The diagonal of a matrix of rates has no field.
  const next = cellAt(row + down, column + right) ?? cellAt(row + 2 * down, column + 2 * right);
  if (next) event.preventDefault();
  next?.focus();
}
