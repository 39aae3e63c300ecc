// Runs the scenarios in one browser, against the real binary. Each starts from the example's files, and
// fails on a script error, a breach of the policy or a request elsewhere.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { example } from "./example.js";
import { launch } from "./world.js";

const scenarios = [];

/** `before` changes the files, and may set `home.here`. `at` is the first address. The rest is for the browser. */
export function scenario(name, options, steps) {
  scenarios.push({ name, steps, ...options });
}

/**
 * Runs in the page. A test can hold back the requests for an operation. The page hears of no change
 * made elsewhere until the test lets it, so that the terminal can act between display and click.
 */
function install() {
  const [send, held, waiting] = [window.fetch, new Set(), []];
  window.gate = {
    faults: [],
    isListening: false,
    hold: (operation) => held.add(operation),
    release(operation) {
      held.delete(operation);
      for (const resolve of waiting.splice(0)) resolve();
    },
  };
  window.fetch = async (address, request) => {
    const operation = address.replace("/api/", "");
    while (held.has(operation)) await new Promise((resolve) => waiting.push(resolve));
    if (operation !== "page/stamps" || window.gate.isListening) return send(address, request);
    return Response.json({ vault: "", sessions: "" });
  };
  addEventListener("focus", (event) => event.target === window && event.stopImmediatePropagation());
  addEventListener("securitypolicyviolation", (event) => window.gate.faults.push(event.violatedDirective));
}

/** Runs in the page, since Firefox does not tell its driver of every new fragment. Without one, it goes back. */
function navigate(fragment) {
  return new Promise((resolve) => {
    addEventListener("hashchange", () => resolve(), { once: true });
    if (fragment) location.hash = fragment;
    else history.back();
  });
}

/** What a scenario does with the page. Each action waits until the page takes one. */
function hands(page) {
  const idle = () => page.locator("body:not([data-busy])").waitFor();
  const button = (name) => page.getByRole("button", { name, exact: typeof name === "string" });
  return {
    page,
    idle,
    button,
    go: (address) => page.evaluate(navigate, `#/${address}`),
    back: () => page.evaluate(navigate),
    heading: (name) => page.getByRole("heading", { name, level: 1 }).first().waitFor(),
    sees: (text, within = "main") => page.locator(within, { hasText: text }).first().waitFor(),
    told: (text) => page.locator("#toast", { hasText: text }).waitFor(),
    hold: (operation) => page.evaluate((name) => window.gate.hold(name), operation),
    release: (operation) => page.evaluate((name) => window.gate.release(name), operation),
    listen: () => page.evaluate(() => (window.gate.isListening = true)),
    async press(...keys) {
      for (const key of keys) {
        await idle();
        await page.keyboard.press(key);
      }
    },
    async click(target) {
      const control = typeof target === "string" ? button(target) : target;
      await control.waitFor();
      await idle();
      await control.click();
    },
    async answer(verb) {
      await page.getByRole("dialog").getByRole("button", { name: verb, exact: true }).click();
    },
  };
}

export async function run(name) {
  const home = example();
  const [restore, browser] = [home.snapshot(), await launch(name)];
  after(() => Promise.all([browser.close(), home.remove()]));
  for (const { name: title, steps, before, at = "", ...options } of scenarios) {
    test(`${name}: ${title}`, async (t) => {
      restore();
      before?.(home);
      const { url, token } = await home.serve();
      const { origin } = new URL(url);
      const context = await browser.newContext({ locale: "en-GB", timezoneId: "UTC", ...options });
      t.after(() => context.close().finally(() => home.stop()));
      const [page, faults] = [await context.newPage(), []];
      page.setDefaultTimeout(Number(process.env.RUTTER_TEST_TIMEOUT ?? 120_000));
      page.on("pageerror", (error) => faults.push(error.message));
      page.on(
        "request",
        (sent) => /^http/.test(sent.url()) && !sent.url().startsWith(origin) && faults.push(sent.url()),
      );
      page.on("dialog", (dialog) => dialog.accept());
      await page.addInitScript(install);
      if (at) {
        // As from a bookmark, once the printed address has been opened.
        await page.addInitScript(
          (word) => location.port && localStorage.setItem("rutter-token", word),
          token,
        );
      }
      await page.goto(at ? `${origin}/#/${at}` : url);
      await steps({ home, ...hands(page) });
      assert.deepEqual([...faults, ...(await page.evaluate(() => window.gate.faults))], []);
    });
  }
}
