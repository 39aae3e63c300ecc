// The page as a person uses it, in headless Chromium against the real binary.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { example } from "./example.js";
import { launch } from "./world.js";

const QUIET_GAUGE = "vault/notes/a-quiet-gauge-may-only-be-saving-power.md";
const HEIGHTS = "vault/notes/store-heights-in-millimetres.md";
const HOSTILE_TITLE = "</script><img src=x onerror=window.ran=1>";

const browser = await launch();
after(() => browser.close());

/** Each scenario has its own vault, and fails on a script error, a breach of the policy or a request elsewhere. */
function scenario(name, steps, options = {}) {
  test(name, async (t) => {
    const home = example();
    t.after(() => home.remove());
    const { url } = await home.serve();
    const { origin } = new URL(url);
    const context = await browser.newContext(options);
    t.after(() => context.close());
    const [page, faults] = [await context.newPage(), []];
    page.setDefaultTimeout(120_000);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
    const isForeign = (address) => address.protocol.startsWith("http") && address.origin !== origin;
    await context.route(isForeign, (route) => {
      faults.push(route.request().url());
      return route.abort();
    });
    await page.goto(url);
    await page.getByRole("heading", { name: "Today" }).waitFor();
    const go = (address) => page.goto(`${origin}/#/${address}`);
    const heading = (name) => page.getByRole("heading", { name, level: 1 }).waitFor();
    await steps({ home, page, go, heading, press: (key) => page.keyboard.press(key) });
    assert.deepEqual(faults, []);
  });
}

scenario("Today shows the project and the faults, and finishes a task", async ({ home, page }) => {
  assert.match(await page.locator(".project").innerText(), /Wait longer between retries/);
  assert.match(await page.locator(".number", { hasText: "Stale citations" }).innerText(), /^1\s/);
  await page.getByLabel("Done: Release the retries").click();
  await page.getByRole("button", { name: "Undo" }).waitFor();
  assert.deepEqual(
    home.rutter("task", "list").tasks.map(({ title }) => title),
    ["Ask the harbour for last year's readings"],
  );
});

scenario("a hit opens its note at the cited lines, and links lead on", async ({ page, press, heading }) => {
  await press("/");
  await page.getByRole("searchbox").pressSequentially("separate server outages");
  await page.locator(".hit mark", { hasText: "outages" }).waitFor();
  await press("ArrowDown");
  await press("Enter");
  await heading("Keep forecasts in process memory");
  await page.reload();
  await heading("Keep forecasts in process memory");
  assert.match((await page.locator(".cited").allInnerTexts()).join(), /separate cache server/);
  assert.doesNotMatch(page.url(), /token/);
  await page.locator("article").getByRole("link", { name: "forecast-cache-in-redis" }).click();
  await heading("Keep forecasts in Redis");
  await page
    .getByRole("region", { name: "Linked from" })
    .getByRole("link", { name: "Keep forecasts in process memory" })
    .click();
  await heading("Keep forecasts in process memory");
});

scenario("changed evidence is shown old beside new, and can be confirmed", async ({ page, go }) => {
  await go("note?ref=poll-each-gauge-every-six-minutes");
  assert.match(await page.locator(".beside .removed").innerText(), /reports every six minutes/);
  assert.match(await page.locator(".beside .added").innerText(), /reports every minute/);
  await page.getByRole("button", { name: "It still holds" }).click();
  assert.equal(await page.locator("aside .citation .badge").innerText(), "fresh");
});

scenario(
  "a proposal is edited, accepted and undone from the keyboard",
  async ({ home, page, press, heading }) => {
    await press("2");
    await heading("A quiet gauge may only be saving power");
    assert.match(await page.locator(".citation").innerText(), /battery falls below 20%/);
    await press("e");
    await press("Control+End");
    await page.keyboard.type("\nSeen at two stations.\n");
    await press("Control+Enter");
    await page.locator(".page", { hasText: "Seen at two stations." }).waitFor();
    assert.ok(!existsSync(home.path(QUIET_GAUGE)));
    await press("a");
    await heading("Store heights in millimetres");
    assert.match(home.read(QUIET_GAUGE), /once an hour[\s\S]*Seen at two stations/);
    await press("u");
    await page.getByRole("heading", { name: "3 proposals" }).waitFor();
    assert.ok(!existsSync(home.path(QUIET_GAUGE)));
  },
);

scenario("several proposals are decided at once", async ({ home, page, go, press, heading }) => {
  await go("inbox");
  await heading("A quiet gauge may only be saving power");
  for (const key of ["x", "j", "x", "a"]) await press(key);
  await heading("Never retry an alert");
  assert.ok(existsSync(home.path(QUIET_GAUGE)) && existsSync(home.path(HEIGHTS)));
  await press("R");
  await page.keyboard.type("Too broad\n");
  await page.getByText("Nothing waits for you").waitFor();
  assert.deepEqual(home.rutter("inbox").items, []);
});

scenario(
  "a proposal that changed since it was shown is not accepted",
  async ({ home, page, go, press, heading }) => {
    await go("inbox");
    await heading("A quiet gauge may only be saving power");
    home.replace(`vault/${home.rutter("inbox").items[0].path}`, "Never send", "Always send");
    await press("a");
    await page.getByText("has been edited since it was shown").waitFor();
    await page.locator(".page", { hasText: "Always send" }).waitFor();
    assert.ok(!existsSync(home.path(QUIET_GAUGE)));
  },
);

scenario("a session shows its digest and its cost, and is forgotten", async ({ home, page, go }) => {
  await go("sessions?project=tides");
  await page.locator(".timeline a").click();
  assert.match(await page.locator(".digest .user").innerText(), /same flood alert twice/);
  assert.match(await page.locator("aside").innerText(), /About [1-9]\d* tokens/);
  await page.getByRole("button", { name: "Forget this session" }).click();
  await page.getByRole("button", { name: "Forget", exact: true }).click();
  await page.getByText("No sessions yet").waitFor();
  assert.deepEqual(home.rutter("sessions").sessions, []);
});

async function exploreToTheCache(page) {
  await page.locator(".canvas[data-settled]").waitFor();
  const isPainted = (canvas) =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
  assert.ok(await page.locator("canvas").evaluate(isPainted));
  await page.getByRole("searchbox").fill("process memory");
  await page.keyboard.press("Enter");
  await page.getByRole("button", { name: "Keep forecasts in Redis" }).waitFor();
}

scenario("the graph is drawn, searched, and leads to a note", async ({ page, go, heading }) => {
  await go("graph");
  await exploreToTheCache(page);
  assert.match(page.url(), /node=notes\/forecast-cache\.md/);
  await page.getByRole("link", { name: "Open the note" }).click();
  await heading("Keep forecasts in process memory");
});

scenario("the exported graph works as a file, whatever its notes are called", async ({ home, page }) => {
  home.write("vault/notes/hostile.md", `---\ntitle: "${HOSTILE_TITLE}"\n---\n[[forecast-cache]]\n`);
  await page.goto(pathToFileURL(home.rutter("ui", "--export", home.path("graph.html")).file).href);
  await exploreToTheCache(page);
  await page.getByRole("button", { name: HOSTILE_TITLE }).waitFor();
  assert.equal(await page.evaluate("window.ran"), undefined);
});

scenario("a hostile note stays text", async ({ home, page, go, heading }) => {
  const body = `<script>window.ran = 1</script>

<img src="http://localhost:1/raw.png" onerror="window.ran = 1"> <iframe src="/"></iframe>

[Click me](javascript:window.ran=1) ![remote](http://localhost:1/image.png) [[a"onclick="window.ran=1]]
`;
  home.write("vault/notes/hostile.md", `---\ntitle: "${HOSTILE_TITLE}"\nauthor: <b>bold</b>\n---\n${body}`);
  const live = page.locator("main :is(script, img, iframe, b, [onclick], [href^=javascript])");
  await go("search?q=onerror");
  await page.locator(".hit", { hasText: HOSTILE_TITLE }).waitFor();
  assert.equal(await live.count(), 0);
  await go("note?ref=hostile");
  await heading(HOSTILE_TITLE);
  assert.match(await page.locator("article").innerText(), /<script>window.ran = 1<\/script>/);
  await page.getByText("Click me").click();
  assert.equal(await live.count(), 0);
  assert.equal(await page.evaluate("window.ran"), undefined);
});

scenario("without the token the page shows nothing of the vault", async ({ page }) => {
  await page.evaluate("localStorage.clear()");
  await page.reload();
  await page.getByText("This page is locked").waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /tides/i);
});

scenario(
  "every view fits a phone",
  async ({ page, go }) => {
    const views = {
      "": ".number",
      inbox: ".file",
      "search?q=gauge": ".hit",
      "note?ref=poll-each-gauge-every-six-minutes": ".beside",
      sessions: ".timeline",
      "session?id=monday": ".digest",
      graph: "canvas",
    };
    for (const [address, part] of Object.entries(views)) {
      await go(address);
      await page.locator(part).first().waitFor();
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360, address);
    }
  },
  { viewport: { width: 360, height: 740 } },
);
