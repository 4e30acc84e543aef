import { EMISSIONS, MOST_STATES, type Setup } from "./setup.js";
import { words } from "./words.js";

const GIVEN = "given";

interface SettingsProps {
  setup: Setup;
  /** The table's columns, and those that are being read. */
  names: string[];
  observed: readonly string[];
  /** A saved model that is at hand. */
  saved?: string;
  change(part: Partial<Setup>): void;
}

export function Settings({ setup, names, observed, saved, change }: SettingsProps) {
  const say = words.value;
  const toggle = (name: string) => {
    const columns = names.filter((each) => observed.includes(each) !== (each === name));
    change({ columns: columns.length > 0 ? columns : undefined });
  };
  const role = (key: "id" | "index") => (
    <Choice
      label={say[key]}
      value={setup[key] ?? ""}
      choices={[["", say.none], ...names.map((name) => [name, name])]}
      onChange={(name) => {
        const columns = setup.columns?.filter((each) => each !== name);
        change({ [key]: name || undefined, columns: columns?.length ? columns : undefined });
      }}
    />
  );
  const numbers = Array.from({ length: MOST_STATES }, (_, at) => [`${at + 1}`, `${at + 1}`]);
  return (
    <div class="settings">
      {names.length > 1 && (
        <>
          <fieldset class="row">
            <legend>{say.observed}</legend>
            {names.map((name) => (
              <label key={name}>
                <input type="checkbox" checked={observed.includes(name)} onChange={() => toggle(name)} /> {name}
              </label>
            ))}
          </fieldset>
          {role("index")}
          {role("id")}
        </>
      )}
      <Choice
        label={say.states}
        value={setup.json === undefined ? `${setup.states}` : GIVEN}
        choices={[...(saved === undefined ? [] : [[GIVEN, say.given]]), ...numbers, ["0", say.byBic]]}
        onChange={(value) => change(value === GIVEN ? { json: saved } : { json: undefined, states: Number(value) })}
      />
      {setup.json === undefined && (
        <Choice
          label={say.emission}
          value={setup.emission ?? ""}
          choices={[["", say.automatic], ...EMISSIONS.map((kind) => [kind, say.emissions[kind]])]}
          onChange={(kind) => change({ emission: EMISSIONS.find((each) => each === kind) })}
        />
      )}
    </div>
  );
}

function Choice(props: { label: string; value: string; choices: string[][]; onChange(value: string): void }) {
  return (
    <label class="choice">
      <span>{props.label}</span>
      <select value={props.value} onChange={({ currentTarget }) => props.onChange(currentTarget.value)}>
        {props.choices.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
