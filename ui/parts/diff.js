// Differences between texts.

import { h } from "../dom.js";

/** Beyond this many pairs of words, the changed ones are not picked out. */
const EFFORT = 1_000_000;

/** Both texts, with the words that the other lacks marked. @param {string} before @param {string} after */
export function markWords(before, after) {
  const [a, b] = [before, after].map((text) => text.match(/[\p{L}\p{N}_]+|\s+|./gsu) ?? []);
  if (a.length * b.length > EFFORT) return [[before], [after]];
  // The length of the longest common subsequence of each two tails.
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  /** @type {(string | Node)[][]} */
  const [left, right] = [[], []];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      left.push(a[i++]);
      right.push(b[j++]);
    } else if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) {
      left.push(h("del", {}, a[i++]));
    } else {
      right.push(h("ins", {}, b[j++]));
    }
  }
  return [left, right].map(bridge);
}

/** Marks the spaces between marked words, so that a phrase reads as one. @param {(string | Node)[]} words */
function bridge(words) {
  return words.map((word, at) => {
    const [before, after] = [words[at - 1], words[at + 1]];
    const isBetween = word === " " && before instanceof Element && after instanceof Element;
    return isBetween ? h(before.localName === "del" ? "del" : "ins", {}, word) : word;
  });
}

/** @param {string} kind @param {string} sign @param {import("../dom.js").Child} content */
function row(kind, sign, content) {
  return h("div", { class: kind }, h("span", { class: "sign" }, sign), h("span", {}, content));
}

/** @param {string} unified */
export function lineDiff(unified) {
  const runs = unified.match(/(?:^-.*\n?)+(?:^\+.*\n?)*|(?:^\+.*\n?)+|^.+\n?/gm) ?? [];
  const rows = runs.flatMap((run) => {
    if (run.startsWith("@@")) return row("place", "", `Line ${run.match(/\+(\d+)/)?.[1]}`);
    /** @param {string} sign */
    const side = (sign) =>
      run
        .split("\n")
        .filter((line) => line[0] === sign)
        .map((line) => line.slice(1));
    const [removed, added] = [side("-"), side("+")];
    if (!removed.length && !added.length) return row("same", "", run.replace(/^ |\n$/g, ""));
    if (!removed.length) return added.map((line) => row("added", "+", line));
    if (!added.length) return removed.map((line) => row("removed", "−", line));
    const [before, after] = markWords(removed.join("\n"), added.join("\n"));
    return [row("removed", "−", before), row("added", "+", after)];
  });
  return h("div", { class: "diff" }, rows);
}
