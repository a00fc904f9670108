// The built page in the system's Chromium, served under a sub-path.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
export const WIDE = { width: 1440, height: 900 };
export const NARROW = { width: 375, height: 740 };

/** Serves a flat folder of dist/. `extra` has further files, by name. */
export async function launch(folder = "page", extra = {}) {
  const server = createServer(async ({ url }, response) => {
    const name = url.endsWith("/") ? "index.html" : basename(url);
    const body = extra[name] ?? (await readFile(`dist/${folder}/${name}`).catch(() => undefined));
    const found = url.startsWith("/tools/berth/") && body !== undefined;
    response.writeHead(found ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(found ? body : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${server.address().port}/tools/berth/`;
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  return {
    /** Opens the page in a profile of its own, and notes what it asks for and what it throws. */
    async open({ fragment = "", ...options } = {}) {
      const context = await browser.newContext({ viewport: WIDE, ...options });
      context.setDefaultTimeout(60_000);
      const page = Object.assign(await context.newPage(), { asked: [], thrown: [] });
      context.on("request", (request) => page.asked.push(request));
      page.on("pageerror", (error) => page.thrown.push(error.message));
      await page.goto(fragment ? `${address}#${fragment}` : address);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const host = (page, name) => page.getByRole("group", { name, exact: true });
export const editor = (page) => page.locator(".cm-content");

/** Waits until the answer is for the files as they stand, and has this headline. Gives the whole verdict. */
export async function answer(page, headline) {
  const verdict = page.locator('.banner[aria-busy="false"] .verdict');
  await verdict.getByRole("heading", { name: headline }).waitFor();
  return verdict.innerText();
}

/** Replaces the text of the file on show. */
export async function paste(page, text) {
  await editor(page).focus();
  await page.keyboard.press("ControlOrMeta+A");
  await editor(page).evaluate((element, pasted) => {
    const clipboardData = new globalThis.DataTransfer();
    clipboardData.setData("text/plain", pasted);
    element.dispatchEvent(new globalThis.ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

/** Starts new work, with a tab for each text. */
export async function begin(page, first, ...others) {
  await button(page, "New").click();
  await paste(page, first);
  for (const text of others) {
    await button(page, "Add an empty file").click();
    await paste(page, text);
  }
}

/** Clicks a button, and gives the name and the bytes of what that saves. */
export async function download(page, name) {
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
  return { name: saved.suggestedFilename(), data: await readFile(await saved.path()) };
}

/** Gives a test file one browser. The result opens the page for a test, which fails if the page throws. */
export function pagesForTests() {
  const site = launch();
  after(async () => (await site).close());
  return async (t, options) => {
    const page = await (await site).open(options);
    t.after(async () => {
      await page.context().close();
      assert.deepEqual(page.thrown, []);
    });
    return page;
  };
}
