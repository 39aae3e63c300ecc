// Nothing that the user has typed is lost without a word.

import assert from "node:assert/strict";
import { HEIGHTS, QUIET, QUIET_FILE } from "../example.js";
import { scenario } from "../harness.js";

scenario(
  "an edit outlasts a link, a reload and the terminal's decision",
  { at: "inbox" },
  async ({ home, page, press, heading, click, told, sees, answer }) => {
    await heading(QUIET);
    await press("e", "Control+End");
    await page.keyboard.type("Seen twice.");
    await click(page.locator(".citation a"));
    await heading("Gauge manual");
    await page.reload();
    await click(page.getByRole("link", { name: "Unsaved edit" }));
    const area = page.getByRole("textbox");
    assert.match(await area.inputValue(), /Seen twice\.$/);
    const warns = () => !window.dispatchEvent(new Event("beforeunload", { cancelable: true }));
    assert.ok(await page.evaluate(warns));
    await click("Accept");
    await told("Save or cancel your edit");
    await click("Cancel");
    await answer("Cancel");

    home.rutter("accept", home.inbox()[0].id);
    await click("Save");
    await heading("Already accepted");
    await sees("was not saved");
    assert.match(await area.inputValue(), /Seen twice\.$/);
    await click("Discard");
    await answer("Discard");
    await page.locator("#drafts").waitFor({ state: "hidden" });
    assert.ok(!(await page.evaluate(warns)));
  },
);

scenario(
  "an emptied edit is refused, and an edited claim takes its heading and name along",
  { at: "inbox", before: (home) => home.rutter("remember", "Buoys are red. The harbour says so.") },
  async ({ home, page, press, heading, sees, click }) => {
    await heading(QUIET);
    await click(page.locator(".queue a", { hasText: "Buoys are red" }));
    await heading("Buoys are red");
    await press("e");
    const area = page.getByRole("textbox");
    const text = await area.inputValue();
    await area.fill("");
    await press("Control+Enter");
    await sees("would be empty", ".editor");
    await area.fill(text.replace(/\nBuoys are red/, "\nBuoys are yellow"));
    await press("Control+Enter");
    await heading("Buoys are yellow");
    await sees("Buoys are yellow", ".queue");
    await press("a");
    await sees("3 proposals");
    assert.doesNotMatch(home.read("vault/notes/buoys-are-yellow.md"), /red/);
    assert.ok(!home.has("vault/notes/buoys-are-red.md") && !home.has(QUIET_FILE));
  },
);

scenario(
  "a reason for rejecting has a button, and is kept for a capture too",
  { at: "inbox", before: (home) => home.write("vault/inbox/idea.md", "# Count the seals\n\nDaily.\n") },
  async ({ page, heading, click, press, sees }) => {
    await heading("Count the seals");
    await click("Reject with a reason…");
    await page.getByLabel("Reason").fill("Not our job");
    await page.keyboard.press("Enter");
    await heading(QUIET);
    await press("j");
    await heading(HEIGHTS);
    await press("8");
    await sees(/Count the seals.*Reason: Not our job/, "li");
  },
);
