// Takes the pictures in docs/images/ on the example vault: `node tests/screenshots.js`.

import { example } from "./example.js";
import { launch, ROOT } from "./world.js";

const [home, browser] = [example(), await launch()];
try {
  const { url } = await home.serve();
  const page = await browser.newPage({ viewport: { width: 1280, height: 540 } });
  await page.goto(url);
  await page.getByRole("link", { name: /^Inbox/ }).click();
  await page.mouse.move(0, 0);
  await page.locator(".citation").waitFor();
  await page.screenshot({ path: `${ROOT}/docs/images/inbox.png` });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 1280, height: 460 });
  await page.goto(new URL("#/note?ref=poll-each-gauge-every-six-minutes", url).href);
  await page.getByText("No note links here yet").or(page.locator("aside .rows")).waitFor();
  await page.screenshot({ path: `${ROOT}/docs/images/changed-evidence.png` });
} finally {
  await browser.close();
  home.remove();
}
