export { openFile, saveFile } from "./files.js";
export { loadChain, loadLinks, saveChain } from "./models.js";
export { sampleModule } from "./sampling.js";
