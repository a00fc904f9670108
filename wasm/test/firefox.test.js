// Playwright needs a Firefox of its own making, so Puppeteer drives the system's.
import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "puppeteer-core";
import { program, serve, WIDE } from "./harness.js";

test("Firefox plans, replans, and keeps an edit", async (t) => {
  const executablePath = process.env.FIREFOX ?? program("firefox-esr");
  const browser = await launch({ browser: "firefox", executablePath, defaultViewport: WIDE, timeout: 120_000 });
  const { server, address } = await serve();
  t.after(async () => {
    await browser.close();
    server.close();
  });
  const [page, thrown] = [await browser.newPage(), []];
  page.setDefaultTimeout(120_000);
  page.on("pageerror", (error) => thrown.push(error.message));
  const shows = (selector, text) =>
    page.waitForFunction(
      (selector, text) => globalThis.document.querySelector(selector)?.textContent.includes(text),
      {},
      selector,
      text,
    );

  await page.goto(address);
  await shows(".verdict", "20 units on 8 hosts");
  await page.click('[aria-label="Take birch down"]');
  await shows(".what-if", "There is a plan");
  await page.focus(".cm-content");
  await page.keyboard.type("# mine ");
  await shows('.banner[aria-busy="false"]', "Everything fits");
  await page.reload();
  await shows(".cm-content", "# mine");
  assert.deepEqual(thrown, []);
});
