// A scratch home with the binary's server in it, and a browser to look at it.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium, firefox } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
const BINARY =
  process.env.RUTTER_TEST_BINARY ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/rutter");

const SHORTEST_DEADLINE_MILLISECONDS = 900;
const HOOK_ATTEMPTS = 5;

/** Each browser's variable, the names of its program, and how Playwright drives it. */
const BROWSERS = {
  chromium: ["CHROMIUM", ["chromium"], chromium, {}],
  // An ordinary Firefox, through WebDriver BiDi.
  firefox: ["FIREFOX", ["firefox-esr", "firefox"], firefox, { channel: "moz-firefox" }],
};

export function launch(name = "chromium") {
  const [variable, programs, driver, options] = BROWSERS[name];
  const folders = process.env.PATH.split(delimiter);
  const onPath = programs.flatMap((program) => folders.map((folder) => join(folder, program)));
  const executablePath = process.env[variable] ?? onPath.find(existsSync);
  if (!executablePath) throw new Error(`put ${programs[0]} on PATH, or name it in ${variable}`);
  return driver.launch({ executablePath, ...options });
}

export class Home {
  folder = mkdtempSync(join(tmpdir(), "rutter-ui-"));
  env = { PATH: process.env.PATH, HOME: this.folder, RUTTER_OFFLINE: "1", RUTTER_NO_BACKGROUND: "1" };

  /** Where commands and the server run. */
  here = "";

  has(path) {
    return existsSync(this.path(path));
  }

  /** Gives a function that puts every file back as it is now. Paths in them stay true. */
  snapshot() {
    const copy = `${this.folder}-copy`;
    cpSync(this.folder, copy, { recursive: true });
    return () => {
      rmSync(this.folder, { recursive: true, maxRetries: 3 });
      cpSync(copy, this.folder, { recursive: true });
      this.here = "";
    };
  }

  path(path) {
    return join(this.folder, path);
  }

  read(path) {
    return readFileSync(this.path(path), "utf8");
  }

  write(path, text) {
    mkdirSync(dirname(this.path(path)), { recursive: true });
    writeFileSync(this.path(path), text);
  }

  replace(path, before, after) {
    const text = this.read(path);
    if (text === text.replace(before, after)) throw new Error(`${path} lacks ${before}`);
    this.write(path, text.replace(before, after));
  }

  rutter(...words) {
    return JSON.parse(
      execFileSync(BINARY, ["--json", ...words], { cwd: this.path(this.here), env: this.env }),
    );
  }

  inbox() {
    return this.rutter("inbox").items;
  }

  tasks() {
    return this.rutter("task", "list", "--all").tasks;
  }

  git(folder, ...words) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    execFileSync("git", [...identity, ...words], { cwd: this.path(folder), env: this.env, stdio: "pipe" });
  }

  /** Gives what the agent is told. A hook gives up at its deadline, so on a busy machine it is sent again. */
  hook(event) {
    const options = { cwd: event.cwd, env: this.env, encoding: "utf8", input: JSON.stringify(event) };
    let told = "";
    for (let attempt = 0; attempt < HOOK_ATTEMPTS; attempt++) {
      const start = performance.now();
      told += execFileSync(BINARY, ["hook", "--host", "claude"], options);
      if (performance.now() - start < SHORTEST_DEADLINE_MILLISECONDS) break;
    }
    return told;
  }

  /** Gives what `rutter ui --json` prints. */
  async serve() {
    this.server = spawn(BINARY, ["ui", "--json", "--port", "0"], {
      cwd: this.path(this.here),
      env: this.env,
    });
    for await (const line of createInterface(this.server.stdout)) return JSON.parse(line);
  }

  async stop() {
    if (this.server?.kill()) await once(this.server, "exit");
  }

  async remove() {
    await this.stop();
    for (const folder of [this.folder, `${this.folder}-copy`])
      rmSync(folder, { recursive: true, force: true });
  }
}
