// Numbers and times as words.

/** @param {number} number @param {string} noun @param {string} [plural] */
export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

/** @param {string} time */
export function ago(time) {
  if (!time.includes("T")) return time;
  const minutes = Math.round((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${count(Math.round(minutes / 60), "hour")} ago`;
  return `${count(Math.round(minutes / 24 / 60), "day")} ago`;
}

/** @param {string | number} time */
export function day(time) {
  return new Date(time).toLocaleDateString(undefined, { dateStyle: "full" });
}

/** @param {string} time */
export function clock(time) {
  return new Date(time).toLocaleTimeString(undefined, { timeStyle: "short" });
}

/** With a capital, unless it starts with a path or an id. @param {string} text */
export function sentence(text) {
  return text.replace(/^[a-z]+(?= )/, (word) => word[0].toUpperCase() + word.slice(1));
}

/** @param {string} time */
export function moment(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** A digest gives its times in UTC, and the page gives all in the user's own zone. @param {string} text */
export function inLocalTime(text) {
  return text.replace(/(\d{4}-\d\d-\d\d) (\d\d:\d\d) UTC/, (_, date, time) => moment(`${date}T${time}Z`));
}

/** Without the marks that would crowd a few lines of Markdown. @param {string} text */
export function plain(text) {
  return text
    .replace(/!?\[([^\][]+)\]\([^)\s]*\)/g, "$1")
    .replace(/(?<=^|\s)([*_])(\w[^*_\n]*)\1(?=$|[\s.,:;!?])/g, "$2")
    .replace(/^(> ?)+|(?<=^|\s)#{1,6}(?: |(?=…))|\*\*|`|\[\[|\]\]/gm, "");
}
