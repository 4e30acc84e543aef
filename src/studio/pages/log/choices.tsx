import type { Failure } from "../../engine.js";
import { COLUMNS, HIGHEST_ORDER, SETTINGS, type Setting } from "./model.js";
import { change, engine, model, set } from "./state.js";
import { words } from "./words.js";

/** The columns and the other settings. One that the reader's message asks for is marked, and brought into sight. */
export function Choices({ failure, segments }: { failure?: Failure; segments: string[] }) {
  const { data, settings, order, segment } = model.value;
  const say = words.value;
  const names = engine.useJob("columns", { data, encoding: settings.encoding, sheet: settings.sheet }).value ?? [];
  const wanted = [...(failure?.message.matchAll(/"(?:[^"\\]|\\.)*"|`(\w+)/g) ?? [])].map(([, option]) => option);
  const others = Object.entries(SETTINGS) as [Setting, string[]][];
  const field = (setting: Setting, choices: [string, string][]) => (
    <Field
      key={setting}
      label={say.settings[setting]}
      value={settings[setting] ?? ""}
      choices={choices}
      isWanted={wanted.includes(setting)}
      onChange={(value) => set(setting, value)}
    />
  );
  const columns = (setting: Setting): [string, string][] => [
    ["", setting === "by" ? say.none : say.found],
    ...(setting === "state" || setting === "by" ? [] : [["none", say.none] as [string, string]]),
    ...alike(names),
  ];
  return (
    <>
      <div class="fields">
        {COLUMNS.map((setting) => field(setting, columns(setting)))}
        <Field
          label={say.order}
          value={String(order)}
          choices={alike(Array.from({ length: HIGHEST_ORDER }, (_, at) => String(at + 1)))}
          onChange={(value) => change({ order: Number(value) })}
        />
        {segments.length > 0 && (
          <Field
            label={say.segment}
            value={segment ?? ""}
            choices={[["", say.pooled], ...alike(segments)]}
            onChange={(value) => change({ segment: value || undefined })}
          />
        )}
      </div>
      <details open={others.some(([setting]) => wanted.includes(setting) || setting in settings) || undefined}>
        <summary>{say.more}</summary>
        <div class="fields">
          {others.map(([setting, choices]) =>
            field(
              setting,
              choices.length > 0
                ? [["", "–"], ...choices.map((each): [string, string] => [each, say.choices[each]])]
                : [],
            ),
          )}
        </div>
      </details>
    </>
  );
}

const alike = (texts: string[]) => texts.map((text): [string, string] => [text, text]);

interface FieldProps {
  label: string;
  value: string;
  /** Values and their words. Without any, the value is typed. */
  choices: [string, string][];
  isWanted?: boolean;
  onChange(value: string): void;
}

function Field({ label, value, choices, isWanted, onChange }: FieldProps) {
  const changed = ({ currentTarget }: Event) => onChange((currentTarget as HTMLInputElement).value);
  return (
    <div class={isWanted ? "field wanted" : "field"}>
      <span aria-hidden="true">{label}</span>
      {choices.length > 0 ? (
        <select aria-label={label} value={value} onChange={changed}>
          {choices.map(([each, shown]) => (
            <option key={each} value={each}>
              {shown}
            </option>
          ))}
        </select>
      ) : (
        <input type="text" aria-label={label} defaultValue={value} key={value} onChange={changed} />
      )}
    </div>
  );
}
