// Whatever the page shows leads to where something can be done about it.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { STALE, STALE_FILE } from "../example.js";
import { scenario } from "../harness.js";

scenario(
  "advice leads to its task, which is scheduled and finished there",
  {},
  async ({ home, page, click, heading, told, sees, back }) => {
    await sees("Wait longer between retries", ".project");
    await sees(/^1\D*Stale citations/, ".number");
    await page.getByLabel("New task").fill("Dredge");
    await page.getByLabel("Due").fill("2020-01-02");
    await page.getByLabel("Priority").selectOption("0");
    await click("Add");
    const task = () => home.tasks().find(({ title }) => title === "Dredge");
    await click(page.locator(".advice").getByRole("link", { name: "Dredge" }));
    await heading("Dredge");
    assert.deepEqual([task().due, task().priority], ["2020-01-02", "0"]);
    await page.getByLabel("Due").fill("2020-03-04");
    await page.getByLabel("Priority").selectOption("");
    await click("Save");
    await told("Scheduled");
    assert.deepEqual([task().due, task().priority], ["2020-03-04", null]);
    await click("Done");
    await told("Finished “Dredge”");
    assert.equal(task(), undefined);

    await back();
    const reminder = page.locator(".advice li", { hasText: "Release the retries" });
    await reminder.waitFor();
    await click(page.getByLabel("Done: Release the retries"));
    await reminder.waitFor({ state: "detached" });
    await click(page.locator(".advice a", { hasText: "Look at" }));
    await heading("Poll each gauge");
  },
);

const links = Array.from({ length: 230 }, (_, at) => `[[gone-${at}]]`).join("\n\n");

scenario(
  "Health says how many faults there are, and Back keeps its rows, scroll and focus",
  { before: (home) => home.write("vault/notes/loose.md", `# Loose\n\n${links}\n`) },
  async ({ page, click, sees, heading, back }) => {
    await click(page.getByRole("link", { name: /^All 23\d faults/ }));
    await sees(/200 of 23\d faults/);
    await page.getByLabel("Kind of fault").selectOption("link-dangling");
    await page.locator(".health li", { hasText: "citation changed" }).waitFor({ state: "detached" });
    await click("Show more");
    const link = page.locator("li", { hasText: "gone-225" }).getByRole("link");
    await link.focus();
    const scrolled = await page.evaluate(() => scrollY);
    await page.keyboard.press("Enter");
    await heading("Loose");
    await back();
    await link.and(page.locator(":focus")).waitFor();
    assert.ok(scrolled > 1000);
    assert.equal(await page.evaluate(() => scrollY), scrolled);
  },
);

scenario(
  "a note whose cited file is gone can drop the citation, or be retired",
  { at: STALE, before: (home) => rmSync(home.path("vault/sources/gauge-manual.md")) },
  async ({ home, page, click, sees, press, told }) => {
    await sees("The cited file is gone");
    await click("It no longer holds");
    await sees("This note has been superseded");
    await press("u");
    await told("Undone: Retired");
    await click("It holds without this");
    await told("Dropped a citation");
    await page.locator(".stale").waitFor({ state: "detached" });
    assert.doesNotMatch(home.read(STALE_FILE), /sources|superseded/);
  },
);

function duplicate(home) {
  home.rutter("accept", "--all");
  const words = "Harbour reports are sent to the duty officer every morning before the first ferry leaves.";
  home.write("vault/notes/reports.md", `# Reports\n\n${words}\n`);
  home.write("vault/notes/reports-again.md", `# Morning reports\n\n${words}\n`);
  home.rutter("consolidate");
}

scenario(
  "a merge shows its reason and both notes",
  { at: "inbox", before: duplicate },
  async ({ page, click, sees }) => {
    await click(page.locator(".queue a", { hasText: "Merge" }));
    await sees("The two say the same", ".proposal .notice");
    assert.deepEqual((await page.locator(".pair h1").allInnerTexts()).sort(), ["Morning reports", "Reports"]);
  },
);
