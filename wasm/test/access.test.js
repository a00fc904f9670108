import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { answer, button, example, host, NARROW, pagesForTests, WIDE } from "./harness.js";
import { states } from "./states.js";

const open = pagesForTests();

/** Names the controls that are too small for their text, or a finger. Chips may be smaller, and links in a sentence are text. */
function smallTargets(controls) {
  const isSmall = (control) => {
    const { width, height } = control.getBoundingClientRect();
    if (control.matches(".examples button") && control.scrollWidth > Math.ceil(width)) return true;
    return width > 0 && Math.round(Math.min(width, height)) < (control.matches(".unit, .line-link") ? 32 : 44);
  };
  return controls.filter(isSmall).map((control) => control.outerHTML.slice(0, 80));
}

for (const [colorScheme, viewport] of Object.entries({ light: WIDE, dark: NARROW })) {
  test(`every state passes axe-core and fits ${viewport.width} pixels, ${colorScheme}`, async (t) => {
    const hasTouch = viewport === NARROW;
    const page = await open(t, { colorScheme, viewport, hasTouch });
    await page.evaluate(axe.source);
    const faults = [];
    for (const [state, enter] of Object.entries(states)) {
      await enter(page);
      const { violations } = await page.evaluate("axe.run()");
      faults.push(...violations.map(({ id, nodes }) => `${state}: ${id} at ${nodes[0].target}`));
      const width = await page.evaluate("document.documentElement.scrollWidth");
      if (width > viewport.width) faults.push(`${state}: ${width} pixels wide`);
      const controls = page.locator('button:not(.text-link), select, summary, input:not([type="checkbox"])');
      if (hasTouch) faults.push(...(await controls.evaluateAll(smallTargets)).map((html) => `${state}: small ${html}`));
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

const isInView = (locator) =>
  locator.evaluate(async (element) => {
    // The page scrolls in the frame after a change.
    for (let frame = 0; frame < 2; frame++) await new Promise(globalThis.requestAnimationFrame);
    const { left, top, width, height } = element.getBoundingClientRect();
    return element.contains(globalThis.document.elementFromPoint(left + width / 2, top + Math.min(height / 2, 20)));
  });

for (const viewport of [WIDE, NARROW]) {
  test(`what a click or a search brings is in view at ${viewport.width} pixels`, async (t) => {
    const page = await open(t, { viewport });
    await answer(page, "Everything fits");
    assert.ok(await isInView(page.locator(".verdict")));
    await button(page, "Take larch down").click();
    assert.ok(await isInView(page.locator(".what-if .conflict h3").first()));

    await example(page, "Three per zone");
    await button(page, "host").click();
    await page.locator("tbody").getByRole("button", { name: "a-0" }).click();
    assert.ok(await isInView(host(page, "a-0")));

    await example(page, "1,000 hosts");
    const search = page.getByRole("searchbox", { name: "Find a host" });
    await search.fill("az2");
    await page.getByText("333 hosts marked").waitFor();
    await search.fill("c8-20");
    assert.ok(await isInView(host(page, "c8-20")));
    await search.fill("");
    await page.getByRole("application", { name: /az3/ }).click();
    assert.ok(await isInView(page.locator(".opened-host .host")));
  });
}

test("the focus is never dropped, and Share selects its link", async (t) => {
  const page = await open(t);
  await answer(page, "Everything fits");
  for (const name of ["Take birch down", "Bring back", "mysql ×3", "Clear", "Remove this file", "Undo"]) {
    await button(page, name).press("Enter");
    await answer(page, /./);
    assert.notEqual(await page.evaluate("document.activeElement.tagName"), "BODY", name);
  }
  await button(page, "Share").press("Enter");
  await page.locator(".copy-row button:enabled").waitFor();
  const selected = "(({ value, selectionStart: a, selectionEnd: b }) => value.slice(a, b))(document.activeElement)";
  assert.equal(await page.evaluate(selected), await page.getByLabel("Link", { exact: true }).inputValue());
  await page.keyboard.press("Escape");
  await button(page, "Share").and(page.locator(":focus")).waitFor();
});
