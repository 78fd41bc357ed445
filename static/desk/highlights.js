// Which words to highlight, and marking them in a text.

import { element } from "./dom.js";

const COMMON = new Set(
  `a about an and are as at be by can did do does for from get has have how i if in is it its me my
  not of on or should so than that the their there this to vs was we were what when where which who
  why will with you your 什么 哪里 哪些 怎么 如何 为什么 무엇 어떤 어떻게 대한 대해 있는 하는`.split(/\s+/),
);
const KOREAN_ENDING = /(?<=..)(에서는|에서|으로|에게|이란|인가요|까지|부터|하는|하기|은|는|이|가|을|를|의|에|와|과|로|도)$/u;
const ENGLISH_ENDING = /(?<=...)(ing|ed|ies|es|s|y|e)$/;
// These scripts join words, particles or articles without a space, so a match may be anywhere.
const JOINED = /[\p{sc=Hangul}\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Arabic}\p{sc=Hebrew}]/u;
const LETTER = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\p{N}\\p{M}]";
const MOST_WORDS = 60;

const literal = (text) => text.normalize().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const longestFirst = (texts) => [...new Set(texts)].sort((a, b) => b.length - a.length);

function wordsOf(text) {
  // Firefox has had a segmenter since 125. Without one, Chinese or Thai is split only at punctuation.
  if (!Intl.Segmenter) return text.match(/[\p{L}\p{N}\p{M}]+(?:['’]\p{L}+)?/gu) ?? [];
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  return [...segments].filter((one) => one.isWordLike).map((one) => one.segment);
}

function topicPatterns(title) {
  const words = wordsOf(title.normalize().toLowerCase()).filter((word) => !COMMON.has(word));
  const telling = words.length === 1 ? words : words.filter((word) => word.length > 1);
  return longestFirst(telling.slice(0, MOST_WORDS)).map((word) => {
    if (JOINED.test(word)) return literal(word.replace(KOREAN_ENDING, "").replace(/^ال(?=...)/, ""));
    const stem = word.replace(/['’]s$/, "").replace(ENGLISH_ENDING, "");
    // A short stem would begin too many other words.
    const ending = stem.length > 3 ? `${LETTER}*` : `(?:e?s|e|y|ed|ies|ing)?(?!${LETTER})`;
    return `(?<!${LETTER})${literal(stem)}${ending}`;
  });
}

/** `ownWords` are separated by commas; `passages` are quoted evidence. Null if there is nothing. */
export function highlightPattern({ title = "", ownWords = "", passages = [] }) {
  const pieces = (text, separator) => longestFirst(text.split(separator).map((piece) => piece.trim()).filter(Boolean));
  const loosely = (text) => literal(text).replace(/\s+/g, "\\s+");
  const kinds = Object.entries({
    evidence: pieces(passages.join("\n"), "\n").map(loosely),
    own: pieces(ownWords, /[,，、]/).map(loosely),
    topic: topicPatterns(title),
  }).filter(([, patterns]) => patterns.length);
  if (!kinds.length) return null;
  return new RegExp(kinds.map(([kind, patterns]) => `(?<${kind}>${patterns.join("|")})`).join("|"), "giu");
}

/** Mark the matches in an element that holds only text and marks. */
export function mark(holder, pattern) {
  const text = holder.textContent;
  const marked = document.createDocumentFragment();
  let done = 0;
  for (const match of pattern ? text.matchAll(pattern) : []) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    marked.append(text.slice(done, match.index), element("mark", { className: kind }, match[0]));
    done = match.index + match[0].length;
  }
  marked.append(text.slice(done));
  holder.replaceChildren(marked);
}
