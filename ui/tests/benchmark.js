// Times the graph of a vault, from the click to the first frame and to a settled layout:
// `RUTTER_TEST_BINARY=../target/release/rutter node tests/benchmark.js VAULT`.

import { resolve } from "node:path";
import { Home, launch } from "./world.js";

const RUNS = 5;

/** Runs in the page. */
async function measure() {
  const frame = () => new Promise(requestAnimationFrame);
  const start = performance.now();
  const until = async (selector) => {
    while (!document.querySelector(selector)) await frame();
    return performance.now() - start;
  };
  location.hash = "#/graph";
  const [drawn, settled] = [await until("[data-drawn]"), await until("[data-settled]")];
  const frames = 40;
  for (let step = 0; step < frames; step++) {
    const wheel = { deltaY: step < frames / 2 ? -20 : 20, clientX: 800, clientY: 400, bubbles: true };
    document.querySelector("canvas").dispatchEvent(new WheelEvent("wheel", wheel));
    await frame();
  }
  return { drawn, settled, "frame while zooming": (performance.now() - start - settled) / frames };
}

const [home, browser, runs] = [new Home(), await launch(), []];
home.env.RUTTER_VAULT = resolve(process.argv[2]);
try {
  const { url } = await home.serve();
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage();
    await page.addInitScript((token) => localStorage.setItem("rutter-token", token), url.split("=")[1]);
    await page.goto(new URL("#/search", url).href, { waitUntil: "networkidle" });
    runs.push(await page.evaluate(measure));
    await page.close();
  }
  for (const name of Object.keys(runs[0])) {
    const times = runs.map((run) => Math.round(run[name])).sort((a, b) => a - b);
    console.log(`${name}: median ${times[RUNS >> 1]} ms, of ${times.join(", ")}`);
  }
} finally {
  await browser.close();
  await home.remove();
}
