// How long a key takes to reach the screen in the example of 1,000 hosts, beside a page with no plan to make.
import { answer, button, editor, launch } from "./harness.js";

const KEYS = 60;

async function type(page, label) {
  await editor(page).focus();
  await page.keyboard.press("End");
  await page.evaluate(() => (globalThis.waits = []));
  for (let key = 0; key < KEYS; key++) {
    await page.keyboard.press(" ");
    // Pauses of many lengths let keys fall before, during and after a run.
    await page.waitForTimeout(100 + ((key * 137) % 900));
  }
  const waits = (await page.evaluate(() => globalThis.waits)).sort((a, b) => a - b);
  const [median, high, worst] = [0.5, 0.95, 1].map((share) => waits[Math.ceil(share * waits.length) - 1].toFixed(0));
  console.log(`key to screen, ${label}: median ${median} ms, 95th percentile ${high} ms, worst ${worst} ms`);
}

const site = await launch();
try {
  const page = await site.open();
  await page.evaluate(() => {
    const note = ({ timeStamp }) =>
      globalThis.requestAnimationFrame(() => globalThis.waits?.push(performance.now() - timeStamp));
    globalThis.addEventListener("keydown", note, true);
  });
  await button(page, "New").click();
  await type(page, "nothing to plan");
  await button(page, "1,000 hosts").click();
  await answer(page, "Everything fits");
  await type(page, "planning 1,000 hosts");
} finally {
  await site.close();
}
