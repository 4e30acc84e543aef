import { useEffect, useRef } from "preact/hooks";
import { Slider } from "../../controls.js";
import { type Choice, isGrid } from "./model.js";
import type { Overview } from "./results.js";
import { change, model, rewind } from "./state.js";
import { words } from "./words.js";

/** Chooses the start or the target: from a list in a small chain, and by typing its label in a large one. */
export function Picker({ field, overview: { shown, sets } }: { field: "from" | "to"; overview: Overview }) {
  const { source, [field]: chosen } = model.value;
  const say = words.value;
  const choices: [Choice | null, string][] = [
    ...shown.map(({ state, label }): [Choice, string] => [state, label]),
    ...sets.map((name): [Choice, string] => [name, name]),
    ...(field === "from" ? [[null, say.everywhere] as [null, string]] : []),
  ];
  const choose = (choice: Choice | null) => {
    change({ [field]: choice });
    if (field === "from") rewind();
  };
  const box = useRef<HTMLInputElement>(null);
  // What is being typed must outlast the player's redrawing, so the field is set only when the choice changes.
  useEffect(() => {
    if (box.current) box.current.value = String(chosen ?? "");
  }, [chosen, source]);
  const at = choices.findIndex(([choice]) => choice === chosen);
  if (isGrid(source)) {
    return (
      <label class="row picker">
        {say[field]}
        <select value={at} onChange={({ currentTarget }) => choose(choices[currentTarget.selectedIndex][0])}>
          {choices.map(([, label], place) => (
            <option key={place} value={place}>
              {label}
            </option>
          ))}
        </select>
      </label>
    );
  }
  return (
    <label class="row picker">
      {say[field]}
      <input
        type="text"
        list={`${field}-choices`}
        ref={box}
        placeholder={field === "from" ? say.everywhere : undefined}
        onChange={({ currentTarget: { value } }) => (value.trim() || field === "from") && choose(value.trim() || null)}
      />
      <datalist id={`${field}-choices`}>
        {choices.map(([choice, label]) => choice !== null && <option key={label} value={label} />)}
      </datalist>
    </label>
  );
}

export function DampingSlider() {
  const { damping } = model.value;
  return (
    <Slider
      label={words.value.damping}
      min={0}
      max={1}
      step={0.01}
      value={damping}
      shown={damping.toFixed(2)}
      onInput={(value) => change({ damping: value }, "damping")}
    />
  );
}
