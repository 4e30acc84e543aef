import { plainly, useIsSlow } from "../../card.js";
import type { Failure } from "../../engine.js";
import { IconButton } from "../../icon.js";
import type { Held } from "./model.js";
import { open, opening } from "./state.js";
import { words } from "./words.js";

const ENCODINGS = ["windows-1252", "gbk", "big5", "shift_jis", "euc-kr", "windows-1251", "utf-16le"];

/** How reading a file went. Where the command would ask for a flag, this offers it. */
export function Opening() {
  const { held, failure, notes } = opening.value ?? {};
  const say = words.value;
  const isBusy = Boolean(held && !failure && !notes);
  const isSlow = useIsSlow(isBusy);
  return (
    <div id="opening" role="status" aria-busy={isBusy}>
      {held && (isSlow || !isBusy) && (
        <div class={failure ? "notice warning" : "notice"}>
          <div>
            {failure ? (
              <p lang="en">{plainly(failure)}</p>
            ) : (
              <p>{notes ? say.assumed : say.reading(held.files[0].name)}</p>
            )}
            {notes && (
              <ul lang="en">
                {notes.map((note) => (
                  <li key={note}>{note}</li>
                ))}
              </ul>
            )}
            {failure && (
              <div class="row">
                {mendsFor(failure).map((mend) => (
                  <Mend key={mend} mend={mend} held={held} failure={failure} />
                ))}
              </div>
            )}
          </div>
          <IconButton
            icon="remove"
            look="bare"
            label={say.dismiss}
            onClick={() => {
              opening.value = undefined;
            }}
          />
        </div>
      )}
    </div>
  );
}

/** The options that a message names in backticks, outside users' text in quotes. */
function mendsFor({ message }: Failure): string[] {
  const named = [...message.matchAll(/"(?:[^"\\]|\\.)*"|`([^`]+)`/g)].map(([, option = ""]) =>
    option.replace(/^(encoding):.*/, "$1"),
  );
  // Rates without their diagonal look like rows with the wrong sum.
  if (named.includes("normalize")) named.push("continuous");
  return [...new Set(named)].filter((mend) => words.value.mends.has(mend));
}

function Mend({ mend, held: { files, options }, failure }: { mend: string; held: Held; failure: Failure }) {
  const [option, value] = mend.split(": ");
  const label = words.value.mends.get(mend);
  const retry = (given: unknown) =>
    open(files, { ...options, [option]: option === "absorbing" ? [options.absorbing ?? [], given].flat() : given });
  if (value || option === "normalize" || option === "continuous")
    return (
      <button type="button" onClick={() => retry(value ?? true)}>
        {label}
      </button>
    );
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    retry(new FormData(event.target as HTMLFormElement).get("value"));
  };
  return (
    <form class="row" onSubmit={submit}>
      <label class="row">
        {label}
        <input
          type="text"
          name="value"
          required
          list={option === "encoding" ? "encodings" : undefined}
          defaultValue={option === "absorbing" ? String(failure.where?.row ?? "") : ""}
        />
      </label>
      {option === "encoding" && (
        <datalist id="encodings">
          {ENCODINGS.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      )}
      <button type="submit">{words.value.retry}</button>
    </form>
  );
}
