import { writeTextModel } from "ergodic/io";
import { generate, predict, score, train } from "ergodic/text";
import { range, uniforms } from "../shapes.js";

/** Words whose frequencies fall as Zipf found, in lines of `length`. */
function textOf(count, length, spell = (rank) => rank.toString(36), space = " ") {
  const random = uniforms();
  return range(count)
    .map((at) => spell(Math.floor(count ** random())) + ((at + 1) % length === 0 ? "\n" : space))
    .join("");
}
const prose = (count) => textOf(count, 12);
const oneLine = (count) => textOf(count, Infinity);
const chinese = (count) => textOf(count, 20, (rank) => String.fromCharCode(0x4e00 + (rank % 5000)), "");
const trained = (count) => ({ text: prose(count), model: train(prose(count)) });
const files = ({ text, saved }) => ({ "text.txt": text, "model.json": saved });
const saved = async (count) => ({ text: prose(count), saved: await writeTextModel(train(prose(count))) });
const command = (verb, args) => ({ name: `ergodic text ${verb}`, shapes: { prose: saved }, size: 50_000, files, args });

export default [
  {
    name: "text.train",
    shapes: { prose, oneLine, chinese: { make: chinese, size: 30_000 } },
    size: 100_000,
    run: (text) => train(text),
  },
  { name: "text.score", shapes: { trained }, size: 100_000, run: ({ model, text }) => score(model, text) },
  {
    name: "text.generate",
    shapes: { trained },
    size: 30_000,
    run: ({ model }, length) => generate(model, { length, seed: 1 }),
  },
  {
    name: "text.generate",
    variant: "tempered",
    shapes: { trained },
    size: 10_000,
    run: ({ model }, length) => generate(model, { length, temperature: 0.7, seed: 1 }),
  },
  { name: "text.predict", shapes: { trained }, size: 100_000, run: ({ model }) => predict(model, "1") },
  command("train", "text.txt -o trained.json"),
  command("score", "model.json text.txt"),
  command("generate", "model.json --length 1000 --seed 1"),
  command("predict", "model.json --prompt 1"),
];
