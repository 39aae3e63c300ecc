// The page can be used with a keyboard alone, with a screen reader and on a phone.

import assert from "node:assert/strict";
import axe from "axe-core";
import { ASKED, HEIGHTS, QUIET, QUIET_FILE, STALE } from "../example.js";
import { scenario } from "../harness.js";

/** Each view, and a part that shows it has loaded. */
const VIEWS = {
  "": ".advice",
  inbox: ".citation",
  "search?q=gauge&tag=+&scope=all": ".hit",
  [STALE]: ".beside",
  "note?ref=tasks/release-the-retries.md": ".controls",
  sessions: ".timeline",
  "session?id=tuesday": ".digest",
  graph: ".listing li",
  projects: ".decisions",
  [`recall?in=tides&prompt=${encodeURIComponent(ASKED)}`]: ".told",
  history: ".entries",
  health: ".health li",
};

async function visit({ page, go }, look) {
  for (const [address, part] of Object.entries(VIEWS)) {
    await go(address);
    await page.locator(part).first().waitFor();
    await page.locator(".loading, [aria-busy=true]").first().waitFor({ state: "detached" });
    await look(address);
  }
}

async function grave(page) {
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  return serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

scenario(
  "axe finds no serious fault in any view, a dialog or the editor",
  { at: "history" },
  async (hands) => {
    const { page, go, press, heading, sees, told, idle } = hands;
    await page.evaluate(axe.source);
    await visit(hands, async (address) => assert.deepEqual(await grave(page), [], address));
    await go("inbox");
    await heading(QUIET);
    await press("x", "R");
    await sees("Reject 1 proposal", "dialog");
    assert.deepEqual(await grave(page), []);
    await page.keyboard.press("Enter");
    await told("Rejected");
    await heading(HEIGHTS);
    await press("e");
    await idle();
    assert.deepEqual(await grave(page), []);
  },
);

scenario(
  "every view fits a phone, and has contrast in the dark",
  { at: "history", viewport: { width: 360, height: 740 } },
  async (hands) => {
    const { page } = hands;
    await page.evaluate(axe.source);
    await page.evaluate(() => (document.documentElement.dataset.theme = "dark"));
    await visit(hands, async (address) => {
      const { scrollWidth, clientWidth } = await page.evaluate(() => {
        const { scrollWidth, clientWidth } = document.documentElement;
        return { scrollWidth, clientWidth };
      });
      assert.equal(scrollWidth, clientWidth, address);
      const { violations } = await page.evaluate(() => window.axe.run({ runOnly: ["color-contrast"] }));
      assert.deepEqual(
        violations.flatMap(({ nodes }) => nodes.map(({ html }) => html)),
        [],
        address,
      );
    });
  },
);

scenario(
  "a keyboard alone edits, accepts, undoes, finishes, confirms, mutes and forgets",
  { at: "inbox" },
  async ({ home, page, press, heading, sees, told, idle }) => {
    /** Presses Tab until `control` has the focus. */
    const reach = async (control) => {
      await control.waitFor();
      await idle();
      const hasFocus = (element) => element === document.activeElement;
      for (let presses = 0; !(await control.evaluate(hasFocus)); presses++) {
        assert.ok(presses < 60, `Tab does not reach ${control}`);
        await page.keyboard.press("Tab");
      }
    };
    const use = async (role, name, key = "Enter") => {
      await reach(page.locator("main").getByRole(role, { name }).first());
      await page.keyboard.press(key);
    };
    await heading(QUIET);
    await press("e", "Control+End");
    await page.keyboard.type("Seen twice.");
    await press("Control+Enter");
    await sees("Seen twice.", ".page");
    await press("a");
    await heading(HEIGHTS);
    assert.match(home.read(QUIET_FILE), /Seen twice/);
    await press("8");
    await use("button", `Undo: Accepted “${QUIET}”`);
    await told("Undone");

    await press("1");
    await use("checkbox", "Done: Release the retries", "Space");
    await told("Finished");
    await use("link", "poll-each-gauge");
    await use("button", "It still holds");
    await told("Confirmed");
    await press("7");
    await use("button", "Never show this again");
    await sees("Allow it again", "button:focus");

    await press("4");
    await sees("Why did people");
    await press("j", "j", "Enter");
    await use("button", "Forget this session…");
    await page.locator("dialog").waitFor();
    for (const key of ["Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await told("Forgot the session");
    assert.ok(home.rutter("sessions").sessions.every(({ id }) => id !== "monday"));
  },
);
