import { filter } from "../../hmm/infer.js";
import { posteriorCommand } from "./posterior.js";

export default posteriorCommand("filter", "each step's hidden state, given the observations up to it", filter);
