import { smooth } from "../../hmm/infer.js";
import { posteriorCommand } from "./posterior.js";

export default posteriorCommand("smooth", "each step's hidden state, given all the observations", smooth);
