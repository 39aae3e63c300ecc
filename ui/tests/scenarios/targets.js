// An action takes effect on what was shown, once, or not at all.

import assert from "node:assert/strict";
import { HEIGHTS, HEIGHTS_FILE, QUIET, QUIET_FILE, RULE, STALE, STALE_FILE } from "../example.js";
import { scenario } from "../harness.js";
import { work } from "../transcripts.js";

const titles = (items) => items.map(({ title }) => title);

scenario(
  "a proposal that the terminal has decided says so, and no other takes its place",
  { at: "inbox" },
  async ({ home, page, press, heading, told, go, sees }) => {
    await heading(QUIET);
    const [quiet, heights] = home.inbox();
    await press("x");
    home.rutter("accept", quiet.id);
    await press("r");
    await told(`“${QUIET}” was already accepted`);
    await heading("Already accepted");
    await sees("2 proposals", ".queue");
    await sees(/^2$/, "#waiting");
    await press("a");
    await press("j");
    await heading(HEIGHTS);
    assert.equal(home.inbox().length, 2);

    home.rutter("reject", heights.id, "--reason", "We store metres");
    await press("a");
    await heading("Already rejected");
    await sees("Reason: We store metres");
    await go(`inbox?id=${quiet.id}`);
    await page.locator(".decided").getByRole("link", { name: "Open the note" }).click();
    await page.locator(".note h1", { hasText: QUIET }).waitFor();
    assert.deepEqual(titles(home.inbox()), [RULE]);
  },
);

scenario(
  "a proposal that changed since it was shown is neither accepted nor rejected",
  { at: "inbox" },
  async ({ home, press, heading, told, click, sees }) => {
    await heading(QUIET);
    home.replace(`vault/${home.inbox()[0].path}`, /Never send/g, "Always send");
    await press("a");
    await told(/Not accepted.*has been edited since it was shown/);
    await press("r");
    await told(/Not rejected.*has been edited since it was shown/);
    assert.equal(home.inbox().length, 3);
    await click("Show it as it is now");
    await sees("Always send", ".page");
    await press("a");
    await heading(HEIGHTS);
    assert.match(home.read(QUIET_FILE), /Always send/);
  },
);

scenario(
  "a tick closes its own task, as it was shown",
  {
    before: (home) =>
      ["Paint", "Paint the buoys", "Moor", "Moor"].map((title) => home.rutter("task", "add", title)),
  },
  async ({ home, page, click, told }) => {
    const box = (path) => page.locator(`[data-key="tasks/${path}.md"] input`);
    await box("paint").waitFor();
    home.rutter("task", "done", "paint");
    await click(box("paint"));
    await told("tasks/paint.md is closed already");
    await box("paint").waitFor({ state: "detached" });
    await click(box("moor-2"));
    await told("Finished “Moor”");
    await box("moor-2").waitFor({ state: "detached" });
    home.rutter("note", "set", "tasks/moor.md", "title=Moor the other boat");
    await click(box("moor"));
    await told("has been edited since it was shown");
    const open = home.tasks().map(({ id }) => id);
    assert.deepEqual(open.filter((id) => /moor|paint/.test(id)).sort(), ["moor", "paint-the-buoys"]);
  },
);

scenario(
  "“It still holds” pins only the evidence and the note that were shown",
  { at: STALE },
  async ({ home, page, click, told, sees, listen }) => {
    await sees("reports every six minutes", ".beside .removed");
    await sees("reports every minute", ".beside .added");
    const pinned = () => home.read(STALE_FILE).match(/pin=\w+/)[0];
    const old = pinned();
    home.replace("vault/sources/gauge-manual.md", "every minute", "every second");
    await click("It still holds");
    await told("not been shown this evidence");
    await sees("reports every second", ".beside .added");
    home.replace(STALE_FILE, /no more often/g, "no less often");
    await click("It still holds");
    await told("has been edited since it was shown");
    await sees("no less often");
    assert.equal(pinned(), old);

    home.replace("vault/sources/gauge-manual.md", "every second", "every hour");
    await listen();
    await sees("This has changed since you opened it");
    assert.match(await page.locator(".beside .added").innerText(), /every second/);
    await click("Show it as it is now");
    await sees("reports every hour", ".beside .added");
    await click("It still holds");
    await sees("fresh", "aside .citation");
    assert.notEqual(pinned(), old);
  },
);

scenario(
  "an undo of several is all or none, is named, and outlasts a reload",
  { at: "inbox" },
  async ({ home, page, press, heading, told, sees, answer, go }) => {
    await heading(QUIET);
    await press("a");
    await heading(HEIGHTS);
    home.rutter("remember", "Gauges are painted white.");
    await page.reload();
    await heading(HEIGHTS);
    await press("X", "a");
    await sees("Nothing waits for you");
    const rule = "vault/notes/never-retry-an-alert-without-its-idempotency-key.md";
    const [files, text] = [
      [QUIET_FILE, HEIGHTS_FILE, rule, "vault/notes/gauges-are-painted-white.md"],
      home.read(rule),
    ];
    const present = () => files.map((file) => home.has(file));
    home.write(rule, `${text}Edited since.\n`);
    await press("u");
    await told(/Not undone: Accepted “Store heights.*idempotency-key.md changed afterwards/);
    assert.deepEqual(present(), [true, true, true, true]);

    await press("u");
    await sees(`Accepted “${HEIGHTS}”`, "dialog");
    await answer("Cancel");
    home.write(rule, text);
    await page.reload();
    await sees("Nothing waits for you");
    await press("u");
    await answer("Undo");
    await told(`Undone: Accepted “${HEIGHTS}”`);
    assert.deepEqual(present(), [true, false, false, false]);
    await go("");
    // Two are the example's own.
    await sees(/^3\D*Accepted/, ".number");
  },
);

scenario(
  "`u` during a batch waits for it, and undoes that batch",
  { at: "inbox" },
  async ({ home, page, press, heading, told, hold, release }) => {
    await heading(QUIET);
    await press("r");
    await heading(HEIGHTS);
    await hold("accept");
    await press("X", "a");
    await told("Accepting 1 of 2");
    await page.keyboard.press("u");
    await release("accept");
    await told(`Undone: Accepted “${HEIGHTS}”, “${RULE}”`);
    await heading(HEIGHTS);
    assert.deepEqual(titles(home.inbox()), [HEIGHTS, RULE]);
  },
);

scenario(
  "History undoes what the terminal did, several together or none",
  { at: "history", before: (home) => home.rutter("accept", "--all") },
  async ({ home, page, click, told, sees }) => {
    for (const title of [QUIET, HEIGHTS]) await click(page.getByLabel(`Tick: Accepted “${title}”`));
    const text = home.read(QUIET_FILE);
    home.write(QUIET_FILE, `${text}More.\n`);
    await click("Undo 2 changes together");
    await told("changed afterwards");
    assert.ok(home.has(HEIGHTS_FILE));
    home.write(QUIET_FILE, text);
    await click("Undo 2 changes together");
    await sees(HEIGHTS, "li.undone");
    assert.deepEqual(titles(home.inbox()), [QUIET, HEIGHTS]);
  },
);

scenario(
  "a double click acts once",
  {},
  async ({ home, page, button, hold, release, told, go, heading, idle, answer }) => {
    await page.getByLabel("New task").fill("Dredge");
    await hold("task/add");
    await button("Add").dblclick();
    await release("task/add");
    await told("Added “Dredge”");

    await go("session?id=monday");
    await heading("Why did people get");
    await idle();
    await hold("forget");
    await button("Forget this session…").dblclick();
    await release("forget");
    await answer("Cancel");
    await idle();
    assert.equal(await page.locator("dialog").count(), 0);

    await go("inbox");
    await heading(QUIET);
    // The second click comes just as the next proposal has taken the first one's place.
    await page.evaluate(() => {
      const accept = () => document.querySelector(".proposal button.primary").click();
      const observer = new MutationObserver(() => {
        observer.disconnect();
        accept();
      });
      observer.observe(document.querySelector(".proposal"), { childList: true });
      accept();
    });
    await heading(HEIGHTS);
    await idle();
    assert.deepEqual(titles(home.inbox()), [HEIGHTS, RULE]);
    assert.equal(home.tasks().filter(({ title }) => title === "Dredge").length, 1);
  },
);

const correct = (home) =>
  work(home, "buoys", "tabs", [
    ["Add the gauge.", "Added it."],
    ["No, use tabs, not spaces, because the linter wants them.", "Done."],
  ]);

scenario(
  "Forget names all that goes, removes no more, and ends what `u` can reach",
  { at: "inbox", before: correct },
  async ({ home, page, press, heading, go, click, sees, answer, told }) => {
    await heading(QUIET);
    await press("a");
    await heading(HEIGHTS);
    const mined = home.inbox().find(({ actor }) => actor === "rutter");
    await go("session?id=tabs");
    await click("Forget this session…");
    await sees(mined.path, "dialog");
    home.rutter("remember", "The linter wants tabs.", "--source", "session:tabs#turn=2");
    await answer("Forget");
    await told("has changed since it was shown");
    assert.ok(home.has(`vault/${mined.path}`));

    await click("Forget this session…");
    await sees("the-linter-wants-tabs", "dialog");
    await answer("Forget");
    await heading("Sessions");
    await press("u");
    await told("This cannot be undone");
    assert.ok(home.has(QUIET_FILE) && !home.has(`vault/${mined.path}`));
    assert.doesNotMatch(await page.locator("main").innerText(), /Add the gauge/);
  },
);
