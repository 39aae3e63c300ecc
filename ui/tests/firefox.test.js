// The page as a person uses it, in headless Firefox.

import { run } from "./harness.js";
import "./scenarios/all.js";

await run("firefox");
