// Saves the README's picture of the page to the path given.
import { answer, launch } from "./harness.js";

const site = await launch();
try {
  const page = await site.open({ viewport: { width: 1440, height: 880 }, deviceScaleFactor: 1.5 });
  await answer(page, "Everything fits");
  await page.screenshot({ path: process.argv[2] });
} finally {
  await site.close();
}
