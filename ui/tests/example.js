// The tour's vault, with projects, sessions, tasks and proposals made by the binary.

import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { importClaude, importCodex, onMachine, work } from "./transcripts.js";
import { Home, ROOT } from "./world.js";

const MANUAL = `# Gauge manual

A gauge reports every six minutes, and keeps the last day of readings.

When its battery falls below 20%, a gauge reports only once an hour.

Each such reading carries the low-power flag, until the gauge has charged for a full day.

Readings are in millimetres above chart datum.
`;

/** The session in which the retries were settled, its last turn, and a prompt that recalls it. */
export const RETRIES = "7d1c2a90-5b3e-4f6a-9c08-2e4b6d8f0a13";
export const SETTLED = "session:7d1c2a90-5b3e#turn=2";
export const ASKED = "Why does the gauge poller give up after three retries?";

/** The example's proposals, in order, and the notes that two of them would write. */
export const QUIET = "A quiet gauge may only be saving power";
export const HEIGHTS = "Store heights in millimetres";
export const RULE = "Never retry an alert without its idempotency key";
export const QUIET_FILE = "vault/notes/a-quiet-gauge-may-only-be-saving-power.md";
export const HEIGHTS_FILE = "vault/notes/store-heights-in-millimetres.md";
/** The address of the note whose evidence has changed. */
export const STALE = "note?ref=poll-each-gauge-every-six-minutes";
export const STALE_FILE = "vault/notes/poll-each-gauge-every-six-minutes.md";

export function example() {
  const home = new Home();
  home.rutter("init", "vault", "--yes");
  cpSync(join(ROOT, "src/tour/vault"), home.path("vault/notes"), { recursive: true });
  furnish(home);
  return home;
}

function furnish(home) {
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
  converse(home);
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
  for (const note of ["forecast-cache", "forecast-cache-in-redis"]) {
    home.rutter("note", "set", note, "project=tides");
  }
  const limit = "The gauge poller gives up after three retries, since the modem locks at four.";
  const decision = ["--title", "Give a gauge three retries", "--project", "tides", "--source", SETTLED];
  home.rutter("accept", home.rutter("remember", limit, ...decision).id);
  home.rutter("note", "set", "give-a-gauge-three-retries", "modality=decision");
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

/** Two hosts, two machines and two projects. */
function converse(home) {
  onMachine(home, "desk");
  work(home, "buoys", "paint", [
    ["Which paint do the **buoys** get?", "The specification names signal yellow."],
  ]);
  onMachine(home, "laptop");
  importCodex(home, "buoys", "winch", "Mend the `winch` of the *harbour* buoy.", "2026-03-01T09:00:00Z");
  importClaude(home, "tides", {
    [RETRIES]: [
      [
        "The gauge poller retries for ever. How many retries should it get?",
        "Five retries is a common choice.",
        "2026-03-02T12:00:00Z",
      ],
      [
        "The gauge's modem locks us out at the fourth try.",
        "The gauge poller now gives up after three retries, since the modem locks at four.",
        "2026-03-09T12:00:00Z",
      ],
    ],
  });
  const flood = [
    ["Why did people get the same flood alert twice?", "The alert was sent again after a timeout."],
  ];
  work(home, "tides", "monday", flood, "Retry a gauge three times before marking it silent");
  work(home, "tides", "tuesday", [[ASKED, `Its modem locks at the fourth, as ${SETTLED} says.`]]);
}
