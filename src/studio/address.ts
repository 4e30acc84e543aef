import pages from "studio:page";
import { computed, effect, signal } from "@preact/signals";
import { LINK_VERSION, readModel, writeLink } from "./link.js";
import type { Page } from "./page.js";

const FIRST_PAGE = "chain";
/** Safari refuses more than 100 changes of address in 30 seconds. */
const PAUSE_MILLISECONDS = 350;

export const pageName = signal(FIRST_PAGE);
export const page = computed(() => pages.get(pageName.value) as Page);
export const notice = signal<"damaged" | "newer" | "gone" | "tooLarge" | "copied" | "inAddress" | undefined>();
export const fitsLink = signal(true);

/** What the address stands for. It is left as it came until the model changes. */
let shown: unknown;
/** The fragment that names the served file, which stands in for a model too large for a link. */
let served = "";

/** Keeps the address and the model in step, both ways. */
export async function followAddress(): Promise<void> {
  await readAddress();
  addEventListener("hashchange", readAddress);
  effect(() => {
    if (page.value.stored.value === shown && shown !== undefined) return undefined;
    const timer = setTimeout(writeAddress, PAUSE_MILLISECONDS);
    return () => clearTimeout(timer);
  });
}

export async function copyLink(): Promise<void> {
  await writeAddress();
  try {
    if (fitsLink.value) await navigator.clipboard.writeText(location.href);
    notice.value = fitsLink.value ? "copied" : "tooLarge";
  } catch {
    notice.value = "inAddress";
  }
}

async function writeAddress(): Promise<void> {
  const stored = page.value.stored.value;
  const fragment = await writeLink(pageName.value, stored);
  if (stored !== page.value.stored.value) return;
  shown = stored;
  fitsLink.value = fragment !== undefined;
  history.replaceState(null, "", `${location.href.split("#")[0]}${fragment ?? served}`);
}

async function readAddress(): Promise<void> {
  const fields = new URLSearchParams(location.hash.slice(1));
  const [name, key, version] = [fields.get("page") ?? FIRST_PAGE, fields.get("open"), Number(fields.get("v"))];
  notice.value = undefined;
  try {
    if (pages.has(name)) pageName.value = name;
    if (key) {
      const paths = [`file/${encodeURIComponent(key)}`].flatMap((path) =>
        fields.has("lab") ? [path, `${path}/lab`] : path,
      );
      page.value.open(await Promise.all(paths.map(fetchFile)));
      served = location.hash;
    } else if (fields.size > Number(fields.has("page"))) {
      if (version !== LINK_VERSION || !pages.has(name)) throw new RangeError("The link is of no known kind.");
      page.value.restore(await readModel(fields.get("model") ?? ""));
    }
  } catch {
    notice.value = key ? "gone" : version > LINK_VERSION ? "newer" : "damaged";
    page.value.restore(undefined);
  }
  shown = page.value.stored.value;
}

async function fetchFile(path: string): Promise<File> {
  const response = await fetch(path);
  const name = response.headers.get("File-Name");
  if (!name) throw new Error("The file is not served.");
  return new File([await response.blob()], decodeURIComponent(name));
}
