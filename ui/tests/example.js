// The tour's vault, with a project, a session, tasks and proposals made by the binary.

import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Home, ROOT } from "./world.js";

const MANUAL = `# Gauge manual

A gauge reports every six minutes, and keeps the last day of readings.

When its battery falls below 20%, a gauge reports only once an hour.

Each such reading carries the low-power flag, until the gauge has charged for a full day.

Readings are in millimetres above chart datum.
`;

export function example() {
  const home = new Home();
  home.rutter("init", "vault", "--yes");
  cpSync(join(ROOT, "src/tour/vault"), home.path("vault/notes"), { recursive: true });
  furnish(home);
  return home;
}

export function furnish(home) {
  home.write("vault/sources/gauge-manual.md", MANUAL);
  const cite = (lines) => ["--source", `sources/gauge-manual.md#lines=${lines}`];
  const poll = home.rutter(
    "remember",
    "A gauge reports no more often than that. See [[station-clocks]].",
    "--title",
    "Poll each gauge every six minutes",
    ...cite("3-3"),
  );
  home.rutter("accept", poll.id);
  home.replace("vault/sources/gauge-manual.md", "every six minutes", "every minute");
  home.rutter("task", "add", "Release the retries", "--priority", "1", "--due", "today");
  home.rutter("task", "add", "Ask the harbour for last year's readings");
  work(
    home,
    "tides",
    "monday",
    "Why did people get the same flood alert twice?",
    "Retry a gauge three times before marking it silent",
  );
  const page = `vault/projects/${readdirSync(home.path("vault/projects")).find((name) => name.startsWith("tides"))}`;
  home.replace(
    page,
    "## Status\n",
    "## Status\n\nRetries are in, but not released. Forecasts now stay [[forecast-cache|in memory]].\n",
  );
  home.replace(
    page,
    "## Next steps\n",
    "## Next steps\n\n- Wait longer between retries.\n- Follow [[releasing]].\n",
  );
  const battery = `A gauge with a low battery reports once an hour. Look at its low-power flag before marking it silent. Never send an alert for it.`;
  home.rutter("remember", battery, "--title", "A quiet gauge may only be saving power", ...cite("5-7"));
  home.rutter(
    "remember",
    "Convert to metres only for display.",
    "--title",
    "Store heights in millimetres",
    ...cite("9-9"),
  );
  home.rutter("remember", "Never retry an alert without its idempotency key.", "--kind", "directive");
}

/** One session in a repository, sent to the hooks as Claude Code would. */
export function work(home, project, session, prompt, subject) {
  const cwd = home.path(project);
  home.write(`${project}/README.md`, session);
  home.git(project, "init", "--initial-branch=main");
  home.git(project, "config", "remote.origin.url", `git@example.com:harbour/${project}.git`);
  home.git(project, "commit", "--allow-empty", "-m", "Start");
  const record = (type, content) =>
    JSON.stringify({
      type,
      uuid: crypto.randomUUID(),
      sessionId: session,
      cwd,
      timestamp: new Date().toISOString(),
      message: { role: type, content },
    });
  const edit = { type: "tool_use", id: "edit", name: "Edit", input: { file_path: join(cwd, "README.md") } };
  const event = { session_id: session, cwd, transcript_path: home.path(`${session}.jsonl`) };
  home.hook({ ...event, hook_event_name: "SessionStart" });
  home.hook({ ...event, hook_event_name: "UserPromptSubmit", prompt });
  const answer = { type: "text", text: `Done, and committed as "${subject}".` };
  const records = [record("user", prompt), record("assistant", [edit]), record("assistant", [answer])];
  home.write(`${session}.jsonl`, `${records.join("\n")}\n`);
  home.git(project, "add", ".");
  home.git(project, "commit", "-m", subject);
  home.hook({ ...event, hook_event_name: "SessionEnd" });
  home.rutter("capture");
}
