// Whether the page takes actions now. It does not while one runs, nor for a moment after it has moved.

const SETTLE_MILLISECONDS = 350;
let holds = 0;
/** @type {(() => void)[]} */
const waiting = [];

export function isBusy() {
  return holds > 0;
}

/** @returns {Promise<void>} */
export function idle() {
  return new Promise((resolve) => (isBusy() ? waiting.push(resolve) : resolve()));
}

/** @param {() => Promise<void>} work */
export async function whileBusy(work) {
  holds++;
  document.body.toggleAttribute("data-busy", true);
  await work().finally(() => setTimeout(release, SETTLE_MILLISECONDS));
}

export function settle() {
  whileBusy(async () => {});
}

function release() {
  if (--holds) return;
  document.body.toggleAttribute("data-busy", false);
  for (const resolve of waiting.splice(0)) resolve();
}
