// A scratch home with the binary's server in it, and a browser to look at it.

import { execFileSync, spawn } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../..");
const BINARY =
  process.env.RUTTER_TEST_BINARY ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/rutter");

export function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("put chromium on PATH, or name it in CHROMIUM");
  return chromium.launch({ executablePath });
}

export class Home {
  folder = mkdtempSync(join(tmpdir(), "rutter-ui-"));
  env = { PATH: process.env.PATH, HOME: this.folder, RUTTER_OFFLINE: "1", RUTTER_NO_BACKGROUND: "1" };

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
    this.write(path, this.read(path).replace(before, after));
  }

  rutter(...words) {
    return JSON.parse(execFileSync(BINARY, ["--json", ...words], { cwd: this.folder, env: this.env }));
  }

  git(folder, ...words) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    execFileSync("git", [...identity, ...words], { cwd: this.path(folder), env: this.env, stdio: "pipe" });
  }

  hook(event) {
    execFileSync(BINARY, ["hook", "--host", "claude"], {
      cwd: event.cwd,
      env: this.env,
      input: JSON.stringify(event),
    });
  }

  /** Gives what `rutter ui --json` prints. */
  async serve() {
    this.server = spawn(BINARY, ["ui", "--json", "--port", "0"], { cwd: this.folder, env: this.env });
    for await (const line of createInterface(this.server.stdout)) return JSON.parse(line);
  }

  remove() {
    this.server?.kill();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
