// Search, the way from a hit to its lines, and the graph.

import assert from "node:assert/strict";
import { STALE_FILE } from "../example.js";
import { scenario } from "../harness.js";
import { importClaude } from "../transcripts.js";

const filler = (count, line) => Array.from({ length: count }, (_, at) => line(at));

/** Runs in the page: nothing lies over the element, and it is within the window. */
function isInSight(element) {
  const { left, top, height } = element.getClientRects()[0];
  return element.contains(document.elementFromPoint(left + 4, top + height / 2));
}

scenario(
  "Enter straight after typing goes to the first hit, which opens at its lines",
  { at: "search" },
  async ({ page, press, heading, hold, release, sees }) => {
    await page.getByRole("searchbox").fill("station clocks");
    await sees("clocks", ".hit");
    await hold("search");
    await page.getByRole("searchbox").fill("separate server outages");
    await press("Enter");
    await release("search");
    await sees("outages", ".hit:focus");
    await press("Enter");
    await heading("Keep forecasts in process memory");
    await sees("separate cache server", ".cited");
    await page.locator("article").getByRole("link", { name: "forecast-cache-in-redis" }).click();
    await heading("Keep forecasts in Redis");
    await page
      .getByRole("region", { name: "Linked from" })
      .getByRole("link", { name: "Keep forecasts in process memory" })
      .click();
    await heading("Keep forecasts in process memory");
  },
);

function shelve(home) {
  for (let at = 0; at < 25; at++) {
    const tags = at < 2 ? "seal, count" : "seal";
    home.write(
      `vault/notes/wildlife/seal-${at}.md`,
      `---\ntags: [${tags}]\n---\nA seal was seen on rock ${at}.\n`,
    );
  }
}

scenario(
  "a search goes on past 20 hits, forgives its filters, and dates a session by its turns",
  { at: "search?q=seal&path=+wildlife+", before: shelve },
  async ({ page, click, sees, go }) => {
    await sees("The first 20 hits");
    await click("Show more hits");
    await sees("25 hits");
    await page.getByLabel("Tags").fill("seal, #count ");
    await sees(/^2 hits/, ".results .label");
    await page.getByLabel("Tags").fill("counts");
    await click("Tags: count");
    await sees(/^2 hits/, ".results .label");

    await go("search?q=seal&scope=tasks");
    await sees("the scope Everything", ".notice");
    assert.doesNotMatch(await page.locator("main").innerText(), /--\w/);

    await go("search?q=retries&scope=sessions&since=2026-03-05&until=2026-03-20");
    await sees(/^1 hit/, ".results .label");
    await sees("#turn=2", ".hit");
    await page.getByLabel("Since").fill("");
    await page.getByLabel("Until").fill("2026-03-05");
    await sees("#turn=1", ".hit");
  },
);

function lengthen(home) {
  const answer = [...filler(120, (at) => `Step ${at} went well.`), "The albatross sat on the mast."].join(
    "\n\n",
  );
  const prompt = "## Look at **the mast**, as https://example.com/mast shows";
  importClaude(home, "tides", { long: [[prompt, answer, "2026-03-02T20:30:00Z"]] });
  const code = [...filler(200, (at) => `let step_${at} = ${at};`), "feed(cormorant);"].join("\n");
  home.write("vault/notes/old.md", `---\nstatus: superseded\n---\n# Old\n\n\`\`\`\n${code}\n\`\`\`\n`);
  home.write(
    STALE_FILE,
    `${home.read(STALE_FILE)}\n${filler(80, (at) => `Line ${at}.`).join("\n\n")}\n\nA puffin.\n`,
  );
}

scenario(
  "a hit far down is in sight, with its warning, in local time",
  { at: "search", before: lengthen, timezoneId: "Asia/Tokyo" },
  async ({ page, go, sees, heading }) => {
    for (const [word, warning] of [
      ["puffin", "evidence has changed"],
      ["cormorant", "superseded"],
      ["albatross"],
    ]) {
      await go(`search?q=${word}&scope=all`);
      await page.locator(".hit", { hasText: word }).click();
      const cited = page.locator(".cited", { hasText: word });
      assert.ok(await cited.evaluate(isInSight), word);
      if (warning)
        assert.ok(await page.locator(".pinned", { hasText: warning }).evaluate(isInSight), warning);
    }
    await heading(/^Look at the mast,/);
    await sees(/Turn 1, 3 Mar 2026.* 0?5:30/, ".digest h2");
    assert.equal(await page.locator(".digest a").getAttribute("href"), "https://example.com/mast");
  },
);

function namesakes(home) {
  for (let at = 0; at < 5; at++)
    home.write(`vault/notes/about-${at}.md`, `# About the tide ${at}\n\n[[releasing]] [[testing]]\n`);
  for (const folder of ["north", "south"])
    home.write(`vault/notes/${folder}/tide.md`, "# Tide\n\n[[testing]]\n");
}

scenario(
  "the graph puts an exact title first, tells namesakes apart, and follows the theme",
  { at: "graph", before: namesakes },
  async ({ page, heading }) => {
    await page.locator(".canvas[data-settled]").waitFor();
    await page.evaluate(() => {
      const { fillText } = CanvasRenderingContext2D.prototype;
      CanvasRenderingContext2D.prototype.fillText = function (...given) {
        document.body.dataset.ink = this.fillStyle;
        fillText.apply(this, given);
      };
    });
    for (const theme of ["auto", "light"])
      await page.getByRole("button", { name: `Theme: ${theme}` }).click();
    await page.locator('body[data-ink="#e3e8ec"]').waitFor();

    await page.getByRole("searchbox").fill("tide");
    const rows = await page.locator(".listing li").allInnerTexts();
    assert.match(rows[0], /^Tide\s+notes\/north\/tide.md/);
    assert.match(rows[1], /^Tide\s+notes\/south\/tide.md/);
    await page.keyboard.press("Enter");
    assert.match(await page.evaluate(() => location.hash), /node=notes\/north\/tide\.md/);
    await page.getByRole("link", { name: "Open the note" }).click();
    await page.locator(".note").waitFor();
    await heading("Tide");
  },
);
