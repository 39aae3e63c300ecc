// Takes the pictures in docs/images/ on the example vault: `node tests/screenshots.js`.

import { example, STALE } from "./example.js";
import { launch, ROOT } from "./world.js";

const [home, browser] = [example(), await launch()];
try {
  const { url } = await home.serve();
  const page = await browser.newPage({ locale: "en-GB" });
  await page.goto(url);
  await page.getByRole("heading", { name: "Today" }).waitFor();
  for (const [name, address, part, height, colorScheme] of [
    ["inbox", "inbox", ".citation", 540, "light"],
    ["changed-evidence", STALE, ".beside", 520, "dark"],
    ["recall", "recall?session=tuesday", ".entries", 545, "light"],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 1280, height });
    await page.goto(new URL(`#/${address}`, url).href);
    await page.locator(part).waitFor();
    await page.locator(".loading").first().waitFor({ state: "detached" });
    await page.screenshot({ path: `${ROOT}/docs/images/${name}.png` });
  }
} finally {
  await browser.close();
  await home.remove();
}
