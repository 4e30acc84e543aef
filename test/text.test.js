import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { byState } from "ergodic";
import { readTextModel, writeTextModel } from "ergodic/io";
import { generate, predict, score, train } from "ergodic/text";
import fc from "fast-check";
import { assertClose, assertRefuses, ergodic, ergodicJson, folderWith, ROOT, seeded } from "./support.js";

const example = (name) => readFileSync(join(ROOT, "examples", name), "utf8");
const END = "(the end)";
const sum = (values) => values.reduce((a, b) => a + b, 0);
const wordsOf = (text, options) => train(text, options).vocabulary.slice(2);

/** Kneser-Ney straight from Chen and Goodman's definitions, over lists of strings. */
function bruteForce(sentences, order, fixed) {
  const seen = new Map();
  for (const sentence of sentences) {
    const padded = ["<s>", ...sentence, END];
    for (let end = 2; end <= padded.length; end++) {
      for (let start = Math.max(0, end - order); start < end; start++) {
        const key = padded.slice(start, end).join("|");
        if (!seen.has(key)) seen.set(key, { words: padded.slice(start, end), times: 0, before: new Set() });
        seen.get(key).times++;
        seen.get(key).before.add(padded[start - 1]);
      }
    }
  }
  const grams = [...seen.values()].map(({ words, times, before }) => ({
    length: words.length,
    context: words.slice(0, -1).join("|"),
    word: words.at(-1),
    count: words.length === order || words[0] === "<s>" ? times : before.size,
  }));
  const discounts = Array.from({ length: order + 1 }, (_, length) => {
    const [n1, n2, n3, n4] = [1, 2, 3, 4].map((k) => grams.filter((g) => g.length === length && g.count === k).length);
    const y = n1 / (n1 + 2 * n2);
    const three = [1 - (2 * y * n2) / n1, 2 - (3 * y * n3) / n2, 3 - (4 * y * n4) / n3];
    return fixed ? [fixed, fixed, fixed] : three.every((d, k) => d > 0 && d < k + 1) ? three : [0.5, 1, 1.5];
  });
  const size = grams.filter((gram) => gram.length === 1).length + 1;
  const given = (context, word) => {
    const shorter = context.length > 0 ? given(context.slice(1), word) : 1 / size;
    const key = context.join("|");
    const after = grams.filter((gram) => gram.context === key);
    if (after.length === 0) return shorter;
    const off = ({ count, length }) => discounts[length][Math.min(count, 3) - 1];
    const own = after.find((gram) => gram.word === word);
    return ((own ? own.count - off(own) : 0) + sum(after.map(off)) * shorter) / sum(after.map(({ count }) => count));
  };
  return (history, word) => given(order > 1 ? ["<s>", ...history].slice(1 - order) : [], word);
}

const logProbabilityBy = (truth, sentences) =>
  sum(sentences.flatMap((words) => [...words, END].map((word, at) => Math.log(truth(words.slice(0, at), word)))));

test("probabilities are those of the definition, and sum to 1 after any context", () => {
  const sentence = (letters) => fc.array(fc.constantFrom(...letters), { minLength: 1, maxLength: 12 });
  const cases = fc.record({
    training: fc.array(sentence("aaabbc𝒳"), { minLength: 1, maxLength: 25, size: "max" }),
    history: sentence("abc𝒳z"),
    ngram: fc.integer({ min: 1, max: 6 }),
    discount: fc.constantFrom(undefined, undefined, 0.75),
    characters: fc.boolean(),
  });
  const check = ({ training, history, ...options }) => {
    const written = (words) => words.join(options.characters ? "" : " ");
    const model = train(training.map(written).join("\n"), options);
    const truth = bruteForce(training, options.ngram, options.discount);
    for (const context of [[], history, training[0].slice(0, 4)]) {
      const { states, distribution } = predict(model, written(context));
      assertClose(sum(distribution), 1);
      assertClose(
        distribution,
        states.names.map((word) => truth(context, word)),
      );
    }
    const both = [history, training[0]];
    assertClose(score(model, both.map(written)).logProbability, logProbabilityBy(truth, both));
  };
  fc.assert(fc.property(cases, check), seeded(200));
});

test("on real text, with estimated discounts and unknown words, the perplexity is the definition's", () => {
  const sentences = (name) =>
    example(name)
      .toLowerCase()
      .split(".")
      .map((each) => each.match(/[a-z]+/g))
      .filter(Boolean);
  const [training, held] = [sentences("alice.txt"), sentences("alice-chapter-4.txt").slice(0, 8)];
  const lines = (all) => all.map((words) => words.join(" ")).join("\n");
  const model = train(lines(training));
  assert.ok(model.levels.every(({ discounts }) => discounts[0] !== 0.5));
  const scored = score(model, lines(held));
  const known = new Set(training.flat());
  assert.equal(scored.unknownTokens, held.flat().filter((word) => !known.has(word)).length);
  const tokens = held.flat().length + held.length;
  assertClose(scored.perplexity, Math.exp(-logProbabilityBy(bruteForce(training, 3), held) / tokens));
  assertClose(sum(scored.passages.logProbability), scored.logProbability);
  assertClose(sum(predict(model, "said the").distribution), 1);
});

test("draws follow the probabilities raised to 1 / temperature", () => {
  const model = train("abcab\nabd\nbcd\ncabc\nabcc\nabc", { characters: true, ngram: 3 });
  const { states, distribution } = predict(model, "ab");
  const shareOf = (options) => {
    const tally = new Map();
    for (let seed = 0; seed < 3000; seed++) {
      const drawn =
        generate(model, { prompt: "ab", length: 1, seed, ...options })
          .text.slice(2)
          .trim() || END;
      tally.set(drawn, (tally.get(drawn) ?? 0) + 1 / 3000);
    }
    return (token) => tally.get(token) ?? 0;
  };
  const near = (share, p) => assertClose(share, p, 0, 4 * Math.sqrt((p * (1 - p)) / 3000));
  for (const temperature of [0.5, 1, 3]) {
    const weights = distribution.map((p, token) => (token === 1 ? 0 : p ** (1 / temperature)));
    const share = shareOf({ temperature });
    for (const [token, name] of states.names.entries()) near(share(name), weights[token] / sum(weights));
  }
  const share = shareOf({ unsmoothed: true });
  for (const [token, times] of Object.entries({ c: 4, d: 1, [END]: 1, a: 0, b: 0 })) near(share(token), times / 6);
});

test("a temperature of 0, or near it, takes the likeliest token", () => {
  const model = train(example("alice.txt"), { characters: true });
  let expected = "Alice";
  while (expected.length < 30) {
    const { states, distribution } = predict(model, expected);
    expected += states.names[distribution.indexOf(Math.max(...distribution))];
  }
  for (const temperature of [0, 1e-5]) {
    assert.equal(generate(model, { prompt: "Alice", length: 25, temperature }).text, expected);
  }
});

test("words keep their inner marks, and other marks stand alone", () => {
  assert.deepEqual(wordsOf("Don't--well-known 3.14, 1,000.a cafe\u0301 café ‘it’s’ 👍🏽 हिन्दी __proto__"), [
    ...["Don't", "-", "well-known", "3.14", ",", "1,000", ".", "a", "café", "‘", "it’s", "’", "👍🏽", "हिन्दी", "_"],
    "proto",
  ]);
  assert.deepEqual(wordsOf("The the THE", { lowercase: true }), ["the"]);
  assert.deepEqual(wordsOf("𠀀a \u0001", { characters: true }), ["𠀀", "a", " ", "\u0001"]);
});

test("Chinese is cut into words, and written without spaces", () => {
  const text = "我们今天学习中文。\n他们喜欢GPT模型，我们喜欢音乐。";
  const model = train(text);
  assert.deepEqual(model.vocabulary.slice(2).join(" "), "我们 今天 学习 中文 。 他们 喜欢 GPT 模型 ， 音乐");
  assertClose(score(model, text), { tokens: model.tokens, unknownTokens: 0 });
  assert.equal(generate(model, { prompt: "他们", length: 4, temperature: 0 }).text, "他们喜欢GPT模型，");
  const poems = example("tang-poems.txt");
  const large = train(poems);
  assertClose(score(large, poems), { tokens: large.tokens, unknownTokens: 0 });
});

test("generated words are spaced as in print", () => {
  const line = 'He said, "no (not yet)!" and paid $5.';
  assert.equal(generate(train(line), { passages: 1, unsmoothed: true, seed: 1 }).text, line);
});

test("line ends, byte-order marks, gzip and long passages change nothing", () => {
  const text = example("alice.txt");
  for (const characters of [false, true]) {
    const clean = train(text, { characters });
    assert.equal(clean.split, "paragraphs");
    for (const end of ["\r\n", "\r"]) assert.deepEqual(train(text.replaceAll("\n", end), { characters }), clean);
  }
  const long = "one\r\ntwo three\r\n".repeat(9000);
  assert.equal(train(long, { split: "paragraphs" }).tokens, 3 * 9000 + 1);
  assert.equal(train(long, { split: "paragraphs", characters: true }).tokens, 14 * 9000);
  assert.equal(train(`${long}\n${long}`).split, "lines");
  const files = { "a.gz": gzipSync(text), "b.txt": Buffer.from(`\ufeff${text}`, "utf16le"), "c.txt": text };
  const cwd = folderWith(files);
  const [first, ...rest] = Object.keys(files).map((file) => ergodicJson(["text", "train", file], { cwd }));
  for (const other of rest) assert.deepEqual(other, first);
});

const saved = async (model) => [...(await writeTextModel(model))].join("");
const open = (text) => readTextModel({ name: "model.json", bytes: new TextEncoder().encode(text) });

test("a saved model is JSON, and opens as it was, even after a tool has reformatted it", async () => {
  const model = train([example("alice.txt"), example("tang-poems.txt")], { characters: true, ngram: 6 });
  const text = await saved(model);
  const { data, ...header } = JSON.parse(text);
  for (const each of [text, JSON.stringify({ data, ...header }, null, 2)]) assert.deepEqual(await open(each), model);
  assert.deepEqual(await open(example("rhyme.json")), train(example("rhyme.txt")));
});

test("a damaged model, or another file, is refused", async () => {
  const text = example("rhyme.json");
  for (const cut of [40, 500, text.length - 20, text.length - 2]) {
    await assert.rejects(open(text.slice(0, cut)), { code: "bad-file", message: /^model.json: / });
  }
  await assert.rejects(open(text.replace(/\[\n"./, '[\n"A')), /damaged/);
  await assert.rejects(open("Alice was beginning"), /not a saved model/);
  await assert.rejects(open('{"format":"ergodic/1","kind":"hmm"}'), /kind is "hmm"/);
});

test("bad input is refused", () => {
  const model = train("a b");
  assertRefuses(() => train(" \n\u200b"), "bad-shape", /no text/);
  assertRefuses(() => train("a", { ngram: 0 }), "bad-option", /ngram/);
  assertRefuses(() => score(model, "\n"), "bad-shape", /no text/);
  assertRefuses(() => generate(model, { temperature: -1 }), "bad-option", /temperature/);
  assertRefuses(() => generate("a b"), "bad-shape", /not a text model/);
  assert.match(generate(model, { prompt: "zebra" }).notes[0], /never seen "zebra"/);
  assert.ok(byState(predict(model).states, predict(model).distribution).get("(any other)") > 0);
});

test("the commands agree with the library, and print no control character", () => {
  const text = `${example("rhyme.txt")}\u001b[2J\n`;
  const cwd = folderWith({ "in.txt": text });
  const model = train(text, { characters: true, ngram: 4 });
  assert.equal(ergodic(["text", "train", "in.txt", "--characters", "--ngram", "4", "-o", "m"], { cwd }).status, 0);
  assertClose(ergodicJson(["text", "score", "m", "in.txt"], { cwd }), score(model, text));
  const args = ["text", "generate", "m", "--length", "5000", "--seed", "3"];
  const expected = generate(model, { length: 5000, seed: 3 }).text;
  assert.equal(ergodicJson(args, { cwd }).text, expected);
  assert.equal(ergodic(args, { cwd }).stdout, `${expected.trimEnd().replaceAll("\u001b", "\\u001b")}\n`);
  assert.ok(expected.includes("\u001b"));
});

test("a typed apostrophe finds the word that a book curls", () => {
  const model = train("I don’t know\nI do", { ngram: 2 });
  assert.equal(score(model, "I don't know").perplexity, score(model, "I don’t know").perplexity);
});
