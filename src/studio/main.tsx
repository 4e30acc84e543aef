import "./studio.css";
import { render } from "preact";
import { BLOCK_STYLE } from "../report/document.js";
import { themeVariables } from "../report/svg/theme.js";
import { followAddress } from "./address.js";
import { Shell } from "./shell.js";

const shared = document.createElement("style");
shared.textContent = `:root { ${themeVariables("light")} } :root[data-theme="dark"] { ${themeVariables("dark")} } ${BLOCK_STYLE}`;
document.head.prepend(shared);

followAddress().then(() => render(<Shell />, document.body));
