const PATHS = {
  play: "M7 4.5v15l12-7.5z",
  pause: "M8 5v14M16 5v14",
  step: "M5 5.5v13l10-6.5zM19 5v14",
  reset: "M4 5v5h5M4.5 10a8 8 0 1 1 .5 5.5",
  undo: "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-2",
  redo: "m15 5 5 5-5 5M20 10H10a5 5 0 0 0 0 10h2",
  add: "M12 5v14M5 12h14",
  remove: "m7 7 10 10M17 7 7 17",
  open: "M3 18V6h6l2 2.5h10V18z",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4.2 4.2 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4.2 4.2 0 0 0 6 6l1-1",
  light:
    "M12 8a4 4 0 1 0 0 8 4 4 0 0 0 0-8M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5 19 19M5 19l1.5-1.5M17.5 6.5 19 5",
  dark: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5",
};

interface ButtonProps {
  icon: keyof typeof PATHS;
  label: string;
  /** A `bare` button shows its icon alone, and a `shrinks` one does on a phone. */
  look?: "bare" | "shrinks" | "primary";
  disabled?: boolean;
  tabIndex?: number;
  onClick(): void;
}

/** It is disabled in a way that keeps the keyboard's focus on it. */
export function IconButton({ icon, label, look, disabled, tabIndex, onClick }: ButtonProps) {
  return (
    <button
      type="button"
      class={look}
      title={label}
      aria-label={label}
      aria-disabled={disabled}
      tabIndex={tabIndex}
      onClick={() => disabled || onClick()}
    >
      <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
        <path d={PATHS[icon]} />
      </svg>
      {look !== "bare" && <span>{label}</span>}
    </button>
  );
}
