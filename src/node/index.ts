export { loadMdp } from "./decisions.js";
export { openFile, saveFile } from "./files.js";
export { loadHmm, loadObservations, saveHmm } from "./hidden.js";
export { type FitLogOptions, fitLog, loadLog } from "./logs.js";
export { loadChain, loadLinks, saveChain } from "./models.js";
export { sampleModule } from "./sampling.js";
export { loadSchedule } from "./schedules.js";
