export { openFile, saveFile } from "./files.js";
