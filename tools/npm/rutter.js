#!/usr/bin/env node
// Starts the binary of this platform's package, and ends as it does.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { name } = require("./package.json");

const isWindows = process.platform === "win32";
const carrier = `${name}-${process.platform}-${process.arch}`;
const SIGNALS = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

function fail(message) {
  console.error(`rutter: ${message}`);
  // What a shell gives for a program that it cannot find; 1 and 2 mean something in rutter and in hooks.
  process.exit(127);
}

function binary() {
  try {
    return require.resolve(`${carrier}/rutter${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${carrier}, which holds the program, is not installed. ` +
        `Install ${name} again without --omit=optional, or build from source if this platform has no package.`,
    );
  }
}

// A Windows console signals the child itself, and `kill` there would end it outright.
for (const signal of SIGNALS) process.on(signal, () => isWindows || child.kill(signal));

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => fail(error.message));
child.on("exit", (code, signal) => {
  // The code counts only for a signal that Node ignores, such as SIGPIPE.
  process.exitCode = code ?? 128 + constants.signals[signal];
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
