import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { answer, NARROW, pagesForTests, WIDE } from "./harness.js";
import { states } from "./states.js";

const open = pagesForTests();

for (const [colorScheme, viewport] of Object.entries({ light: WIDE, dark: NARROW })) {
  test(`every state passes axe-core and fits ${viewport.width} pixels, ${colorScheme}`, async (t) => {
    const page = await open(t, { colorScheme, viewport });
    await page.evaluate(axe.source);
    const faults = [];
    for (const [state, enter] of Object.entries(states)) {
      await enter(page);
      const { violations } = await page.evaluate("axe.run()");
      faults.push(...violations.map(({ id, nodes }) => `${state}: ${id} at ${nodes[0].target}`));
      const width = await page.evaluate("document.documentElement.scrollWidth");
      if (width > viewport.width) faults.push(`${state}: ${width} pixels wide`);
    }
    assert.deepEqual(faults, []);
  });
}

test("the keyboard alone changes tab, passes the editor and takes a zone down", async (t) => {
  const page = await open(t);
  await answer(page, "Everything fits");
  const tabTo = async (selector) => {
    for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
      assert.ok(presses < 50, `Tab does not reach ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  await tabTo('[role="tab"]');
  await page.keyboard.press("ArrowRight");
  await page.getByRole("textbox", { name: "Text of hosts.yaml" }).waitFor();
  await tabTo('[aria-label="Take zone az1 down"]');
  await page.keyboard.press("Enter");
  await page.getByText("With alder, birch and cedar down").waitFor();
});
