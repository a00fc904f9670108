import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, button, editor, launch, startFirefox } from "./harness.js";

// Playwright would otherwise set these, by a command that Firefox ESR lacks.
const AS_THE_BROWSER_IS = { colorScheme: null, reducedMotion: null, forcedColors: null, contrast: null };

test("Firefox plans, replans, and keeps an edit", async (t) => {
  const site = await launch("page", {}, startFirefox);
  t.after(() => site.close());
  const page = await site.open(AS_THE_BROWSER_IS);
  assert.match(await answer(page, "Everything fits"), /20 units on 8 hosts/);
  await button(page, "Take birch down").click();
  await page.getByText("There is a plan").waitFor();
  await editor(page).press("ControlOrMeta+Home");
  await page.keyboard.type("# mine ");
  await answer(page, "Everything fits");
  await page.reload();
  assert.match(await editor(page).innerText(), /^# mine/);
  assert.deepEqual(page.thrown, []);
});
