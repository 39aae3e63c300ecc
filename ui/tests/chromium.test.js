// The page as a person uses it, in headless Chromium.

import { run } from "./harness.js";
import "./scenarios/all.js";

await run("chromium");
