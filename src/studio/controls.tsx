import type { Signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { counted, grouped } from "../core/words.js";
import { IconButton } from "./icon.js";
import { translated } from "./settings.js";

const words = translated({
  en: {
    play: "Play",
    pause: "Pause",
    step: "Step",
    reset: "Reset",
    speed: "Speed",
    perSecond: (steps: number) => `${counted(steps, "step")}/s`,
  },
  zh: {
    play: "播放",
    pause: "暂停",
    step: "单步",
    reset: "重置",
    speed: "速度",
    perSecond: (steps: number) => `${grouped(steps)} 步/秒`,
  },
});

interface ChipsProps<Key> {
  /** Makes the row a landmark of the page. */
  label?: string;
  /** Stands before the buttons. */
  hint?: string;
  keys: readonly Key[];
  current: Key | false | undefined;
  nameOf(key: Key): string;
  onChoose(key: Key): void;
}

/** A row of buttons, such as a page's examples, of which one may be the current one. */
export function Chips<Key extends string | number>({ label, hint, keys, current, nameOf, onChoose }: ChipsProps<Key>) {
  const Row = label ? "nav" : "div";
  return (
    <Row class="chips" aria-label={label}>
      {hint && <span class="hint">{hint}</span>}
      {keys.map((key) => (
        <button type="button" key={key} aria-current={key === current} onClick={() => onChoose(key)}>
          {nameOf(key)}
        </button>
      ))}
    </Row>
  );
}

interface SliderProps {
  label: string;
  min: number;
  max: number;
  step: number;
  value: number;
  /** The value as the reader sees it. */
  shown: string;
  onInput(value: number): void;
}

export function Slider({ label, shown, onInput, ...range }: SliderProps) {
  return (
    <label class="slider">
      <span>{label}</span>
      <input
        type="range"
        {...range}
        aria-valuetext={shown}
        onInput={({ currentTarget }) => onInput(currentTarget.valueAsNumber)}
      />
      <b aria-hidden="true">{shown}</b>
    </label>
  );
}

interface PlayerProps {
  isPlaying: Signal<boolean>;
  /** In steps a second, and the choices for it. */
  speed: Signal<number>;
  speeds: number[];
  onStep(): void;
  onReset(): void;
}

/** Play, step, reset and speed. The page keeps the clock. */
export function PlayerButtons({ isPlaying, speed, speeds, onStep, onReset }: PlayerProps) {
  const say = words.value;
  const action = isPlaying.value ? "pause" : "play";
  const toggle = () => {
    isPlaying.value = !isPlaying.value;
    if (isPlaying.value) onStep();
  };
  const once = () => {
    isPlaying.value = false;
    onStep();
  };
  return (
    <div class="row">
      <IconButton icon={action} look="primary" label={say[action]} onClick={toggle} />
      <IconButton icon="step" look="shrinks" label={say.step} onClick={once} />
      <IconButton icon="reset" look="shrinks" label={say.reset} onClick={onReset} />
      <select
        aria-label={say.speed}
        value={speed.value}
        onChange={({ currentTarget }) => {
          speed.value = Number(currentTarget.value);
        }}
      >
        {speeds.map((each) => (
          <option key={each} value={each}>
            {say.perSecond(each)}
          </option>
        ))}
      </select>
    </div>
  );
}

const SHORTEST_TICK = 100;

/** While playing, calls `advance` at the chosen speed, but never before the work on `step` is done. */
export function usePlaying(
  { isPlaying, speed }: Pick<PlayerProps, "isPlaying" | "speed">,
  step: number,
  isBusy: boolean,
  advance: (steps: number) => void,
): void {
  const tick = Math.max(SHORTEST_TICK, 1000 / speed.value);
  useEffect(() => {
    if (!isPlaying.value || isBusy) return undefined;
    const timer = setTimeout(() => advance(Math.round((speed.value * tick) / 1000)), tick);
    return () => clearTimeout(timer);
  }, [isPlaying.value, isBusy, step, speed.value]);
}
