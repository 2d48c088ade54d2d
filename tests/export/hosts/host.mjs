// Plays each case's script to its exported classifier. The script's format is described in engines.py.
import { readFileSync } from "node:fs";

const text = (hex) => Buffer.from(hex, "hex").toString();
const hex = (value) => (value === null ? "-" : "x" + Buffer.from(value).toString("hex"));

function value(word) {
  if (word[0] === "s") return text(word.slice(1));
  if (word[0] === "b") return word === "b1";
  const [whole, power] = word.slice(1).split("p").map(Number);
  return whole * 2 ** (power >> 1) * 2 ** (power - (power >> 1));
}

function show(v) {
  if (v) console.log("verdict", hex(v.label), v.score, +v.provisional, hex(v.session), hex(v.segment), ...v.rules.map(String));
}

let Classifier, player, held = readFileSync("saved.txt", "utf8");
for (const line of readFileSync("script.txt", "utf8").split("\n")) {
  const [command, ...words] = line.split(" ");
  if (command === "case") {
    console.log("case");
    Classifier = (await import(`./case${words[0]}.mjs`)).PlayerClassifier;
  } else if (command === "new") player = new Classifier();
  else if (command === "end") show(player.endSegment());
  else if (command === "verdict") show(player.verdict());
  else if (command === "save") held = JSON.stringify(player.state());
  else if (command === "damage") held = held.replace('"past":{"', '"past":{"x');
  else if (command === "restore") {
    try {
      player = new Classifier(JSON.parse(held));
    } catch (error) {
      if (!/state/.test(error.message)) throw error;
      console.log("refused");
    }
  } else if (command === "push") {
    const entries = [];
    for (let i = 0; i < words.length; i += 2) {
      const [name, inner] = words[i].split("/").map(text), given = value(words[i + 1]);
      entries.push([name, inner ? { [inner]: given } : given]);
    }
    try {
      show(player.push(Object.fromEntries(entries)));
    } catch (error) {
      if (!/not a number/.test(error.message)) throw error;
      console.log("unreadable");
    }
  }
}
