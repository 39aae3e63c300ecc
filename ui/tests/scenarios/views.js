// Changes made elsewhere, sessions, a project's decisions, recall and the team's inbox.

import assert from "node:assert/strict";
import { ASKED, HEIGHTS, QUIET, RETRIES, SETTLED } from "../example.js";
import { scenario } from "../harness.js";
import { tell, work } from "../transcripts.js";

scenario(
  "the page follows changes made elsewhere, and keeps what is being typed",
  {},
  async ({ home, page, listen, sees, go, heading, press, told }) => {
    await sees("Release the retries");
    await page.getByLabel("New task").fill("Half a tho");
    await listen();
    home.rutter("task", "add", "Dredge");
    home.rutter("remember", "Buoys are red.");
    await sees("Dredge");
    await sees(/^4$/, "#waiting");
    assert.equal(await page.locator("input:focus").inputValue(), "Half a tho");

    await go("inbox");
    await heading(QUIET);
    await press("x");
    home.rutter("accept", home.inbox()[0].id);
    await heading("Already accepted");
    await told("no longer ticked");
    await sees("3 proposals");
    await press("j");
    await heading(HEIGHTS);

    await go("sessions");
    await sees("Which paint");
    work(home, "buoys", "later", [["Is the bell rung in fog?", "Yes."]]);
    await sees("Is the bell rung");
    await home.stop();
    await page.locator("#lost").waitFor();
  },
);

scenario(
  "sessions are told apart by project, machine and host",
  { at: "sessions" },
  async ({ page, sees, click }) => {
    const choose = async (choices, ...titles) => {
      for (const [name, value] of Object.entries(choices))
        await page.getByLabel(name, { exact: true }).selectOption(value);
      for (const title of titles) await sees(title);
      await page.locator(".timeline strong").nth(titles.length).waitFor({ state: "detached" });
      assert.deepEqual(await page.locator(".timeline strong").allInnerTexts(), titles);
    };
    const [paint, winch] = ["Which paint do the buoys get?", "Mend the winch of the harbour buoy."];
    await choose({ project: "buoys" }, paint, winch);
    await choose({ host: "codex" }, winch);
    await choose({ project: "", host: "", machine: "desk" }, paint);
    await click(page.locator(".timeline a"));
    await sees("Which paint", ".digest .user");
    await sees(/About [1-9]\d* tokens/, "aside");
  },
);

scenario(
  "a project lists its decisions in time, with their sources and successors",
  { at: "projects" },
  async ({ page, heading, click, sees, back }) => {
    await heading("tides");
    const rows = page.locator(".decisions > li");
    assert.deepEqual(await rows.locator("strong").allInnerTexts(), [
      "Give a gauge three retries",
      "Keep forecasts in process memory",
      "Keep forecasts in Redis",
    ]);
    assert.match(
      await rows.last().innerText(),
      /2025-11-03.*Superseded by Keep forecasts in process memory, of 2026-05-11/s,
    );
    await click(rows.first().getByRole("link", { name: `session:${RETRIES}#turn=2` }));
    await sees("Turn 2", ".cited");
    await back();
    await click(page.getByRole("navigation", { name: "Projects" }).getByRole("link", { name: "buoys" }));
    await sees("No decisions yet");
  },
);

scenario(
  "Recall shows what was told and why, keeps it as a note, and never shows it again",
  {
    at: "recall?session=tuesday",
    before: (home) => home.rutter("forget", "notes/give-a-gauge-three-retries.md"),
  },
  async ({ home, page, click, sees, told }) => {
    const row = page
      .locator(".log li", { hasText: SETTLED })
      .filter({ hasText: "now gives up after three retries" });
    assert.match(
      await row.innerText(),
      /At a prompt.*used.*The prompt: “Why does the gauge.*Why: \d+% likely/s,
    );
    await page.getByRole("textbox", { name: "Prompt" }).fill(ASKED);
    await page.getByLabel("Project").selectOption("tides");
    await click("Try");
    await sees(`${SETTLED} ·`, ".told");

    await click(row.getByRole("button", { name: "Never show this again" }));
    await sees("it is muted", ".trial");
    assert.ok(!tell(home, "tides", "wednesday", ASKED).includes(`${SETTLED} ·`));
    await click(row.getByRole("button", { name: "Allow it again" }));
    await told("may be recalled again");
    assert.ok(tell(home, "tides", "thursday", ASKED).includes(`${SETTLED} ·`));

    await click(row.getByRole("button", { name: "Keep this as a note" }));
    await click(page.locator("#toast").getByRole("link", { name: "Open the note" }));
    await sees("since the modem locks at four", ".note article");
    await sees(`freshsession:${RETRIES}#turn=2`, "aside .citation");
    await sees("projecttides", "aside .fields");
  },
);

function team(home) {
  home.here = "tides";
  home.rutter("init", "context", "--yes");
  home.write("tides/context/notes/ferries.md", "# Ferries\n\nThey leave hourly.\n");
  home.rutter("remember", "--team", "--title", "Deploy between ferries", "Deploy between [[ferries]].");
}

scenario(
  "one inbox decides and undoes over the home and the team's vault",
  { at: "inbox", before: team },
  async ({ home, page, press, heading, click, sees, told, answer }) => {
    await heading(QUIET);
    await press("x");
    await click(page.locator(".queue a", { hasText: /Deploy between ferries.*team/ }));
    await heading("Deploy between ferries");
    assert.match(
      await page.locator(".page a").first().getAttribute("href"),
      /ref=vault%3A[\w-]+\/notes\/ferries.md/,
    );
    await press("x", "a");
    await sees("2 proposals");
    const note = "tides/context/notes/deploy-between-ferries.md";
    const text = home.read(note);
    home.write(note, `${text}More.\n`);
    await press("u");
    await told("Not undone");
    assert.equal(home.inbox().length, 2);
    home.write(note, text);
    await press("u");
    await answer("Undo");
    await sees("4 proposals");
    assert.ok(!home.has(note));
  },
);
