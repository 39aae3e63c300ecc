// What a note holds stays text, and nothing is shown without the token.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { scenario } from "../harness.js";

const TITLE = "</script><img src=x onerror=window.ran=1>";
const BODY = `<script>window.ran = 1</script>

<img src="http://localhost:1/raw.png" onerror="window.ran = 1"> <iframe src="/"></iframe>

[Click me](javascript:window.ran=1) ![remote](http://localhost:1/image.png) [[a"onclick="window.ran=1]]

[[forecast-cache]]
`;
const FIELDS = `title: "${TITLE}"\nauthor: <b>bold</b>\ntags: [decision]\nsources: ["javascript:window.ran=1"]`;
const before = (home) => home.write("vault/notes/hostile.md", `---\n${FIELDS}\n---\n${BODY}`);

scenario(
  "a hostile note stays text, in the page and in the exported graph",
  { at: "search?q=onerror", before },
  async ({ home, page, go, heading, sees, button }) => {
    const live = page.locator("main :is(script, img, iframe, b, [onclick], [href^=javascript])");
    await sees(TITLE, ".hit");
    assert.equal(await live.count(), 0);
    await go("projects?global=yes");
    await sees(TITLE, ".decisions");
    assert.equal(await live.count(), 0);
    await go("note?ref=hostile");
    await heading(TITLE);
    await sees("<script>window.ran = 1</script>", "article");
    await page.getByText("Click me").click();
    assert.equal(await live.count(), 0);
    assert.equal(await page.evaluate(() => window.ran), undefined);

    await page.goto(pathToFileURL(home.rutter("ui", "--export", home.path("graph.html")).file).href);
    await page.locator(".canvas[data-settled]").waitFor();
    const isPainted = (canvas) =>
      canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
    assert.ok(await page.locator("canvas").evaluate(isPainted));
    await page.getByRole("searchbox").fill("process memory");
    await page.keyboard.press("Enter");
    await button(/onerror=window.ran/).waitFor();
    assert.equal(await page.evaluate(() => window.ran), undefined);
  },
);

scenario(
  "the token leaves the address, and without it the page shows nothing",
  {},
  async ({ page, sees }) => {
    await sees("tides");
    assert.doesNotMatch(await page.evaluate(() => location.hash), /token/);
    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await sees("This page is locked");
    assert.doesNotMatch(await page.locator("body").innerText(), /tides/i);
  },
);
