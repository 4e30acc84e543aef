import pages from "studio:page";
import { effect, signal } from "@preact/signals";
import { useRef } from "preact/hooks";
import manifest from "../../package.json" with { type: "json" };
import { copyLink, fitsLink, notice, page, pageName } from "./address.js";
import { Chips } from "./controls.js";
import { IconButton } from "./icon.js";
import type { Page } from "./page.js";
import { language, theme, translated } from "./settings.js";

const words = translated({
  en: {
    open: "Open a file",
    share: "Copy link",
    light: "Light theme",
    dark: "Dark theme",
    pages: "Kinds of model",
    dismiss: "Dismiss",
    drop: "Drop a model file to open it",
    local: "Everything is worked out in this browser. Nothing is sent anywhere.",
    licences: "Licences",
    damaged: "This link is damaged or cut short, so the default model is shown. Ask for the whole link again.",
    newer: "This link was made by a newer version of the workbench, so the default model is shown.",
    gone: "The file is no longer served, so the default model is shown. Run ergodic studio on it again.",
    tooLarge: "This model is too large for a link. Export it as JSON, and send the file.",
    copied: "The link is copied. It holds the whole model.",
    inAddress: "The link is in the address bar. Copy it from there.",
  },
  zh: {
    open: "打开文件",
    share: "复制链接",
    light: "浅色主题",
    dark: "深色主题",
    pages: "模型种类",
    dismiss: "关闭",
    drop: "松开即可打开模型文件",
    local: "所有计算都在此浏览器中完成，不会向外发送任何数据。",
    licences: "许可证",
    damaged: "此链接已损坏或不完整，现显示默认模型。请重新索取完整的链接。",
    newer: "此链接由更新版本的工作台生成，现显示默认模型。",
    gone: "该文件已不可用，现显示默认模型。请对它重新运行 ergodic studio。",
    tooLarge: "此模型太大，无法放入链接。请导出为 JSON 后发送文件。",
    copied: "链接已复制，其中包含完整的模型。",
    inAddress: "链接已在地址栏中，请从那里复制。",
  },
});

const isDragging = signal(false);

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  isDragging.value = true;
});
addEventListener("dragleave", (event) => {
  if (!event.relatedTarget) isDragging.value = false;
});
addEventListener("drop", (event) => {
  isDragging.value = false;
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  page.value.open([...event.dataTransfer.files]);
});

effect(() => {
  document.title = `${page.value.title[language.value]} · ergodic`;
});

// A notice is about the model that was shown with it.
effect(() => {
  const seen = page.value.stored.value;
  return () => {
    if (page.peek().stored.peek() !== seen && notice.peek()?.match(/copied|inAddress|tooLarge/))
      notice.value = undefined;
  };
});

export function Shell() {
  const { View } = page.value;
  const say = words.value;
  return (
    <>
      <Masthead />
      <main>
        <div role="status">
          {notice.value && (
            <p class={notice.value === "copied" || notice.value === "inAddress" ? "notice" : "notice warning"}>
              <span>{say[notice.value]}</span>
              <IconButton
                icon="remove"
                look="bare"
                label={say.dismiss}
                onClick={() => {
                  notice.value = undefined;
                }}
              />
            </p>
          )}
        </div>
        <View />
        {isDragging.value && <div class="drop">{say.drop}</div>}
      </main>
      <footer>
        <span>{say.local}</span>
        <span>
          ergodic {manifest.version} · <a href="licences.txt">{say.licences}</a>
        </span>
      </footer>
    </>
  );
}

function Masthead() {
  const chooser = useRef<HTMLInputElement>(null);
  const say = words.value;
  const otherTheme = theme.value === "dark" ? "light" : "dark";
  const otherLanguage = language.value === "en" ? "zh" : "en";
  return (
    <header class="masthead">
      <span class="brand">
        <img src="icon.svg" alt="" width="26" height="26" />
        ergodic
      </span>
      <Chips
        label={say.pages}
        keys={[...pages.keys()]}
        current={pageName.value}
        nameOf={(name) => (pages.get(name) as Page).title[language.value]}
        onChoose={(name) => {
          pageName.value = name;
        }}
      />
      <div class="row">
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            if (currentTarget.files?.length) page.value.open([...currentTarget.files]);
            currentTarget.value = "";
          }}
        />
        <IconButton icon="open" look="shrinks" label={say.open} onClick={() => chooser.current?.click()} />
        <IconButton icon="link" look="shrinks" label={say.share} onClick={copyLink} />
        <button
          type="button"
          class="bare"
          lang={otherLanguage}
          onClick={() => {
            language.value = otherLanguage;
          }}
        >
          {{ en: "English", zh: "中文" }[otherLanguage]}
        </button>
        <IconButton
          icon={otherTheme}
          look="bare"
          label={say[otherTheme]}
          onClick={() => {
            theme.value = otherTheme;
          }}
        />
      </div>
      {!fitsLink.value && notice.value !== "tooLarge" && <p class="hint">{say.tooLarge}</p>}
    </header>
  );
}
