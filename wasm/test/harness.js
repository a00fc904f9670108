// The built page in the system's Chromium, served under a sub-path.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname } from "node:path";
import { after } from "node:test";
import { chromium } from "playwright-core";
import { inFolder } from "./problems.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
export const WIDE = { width: 1440, height: 900 };
export const NARROW = { width: 375, height: 740 };

/** Where a program is on the path. */
export const program = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();

/** Serves a flat folder of dist/. `extra` has further files, by name. */
export async function serve(folder = "page", extra = {}) {
  const server = createServer(async ({ url }, response) => {
    const name = url.endsWith("/") ? "index.html" : basename(url);
    const body = extra[name] ?? (await readFile(`dist/${folder}/${name}`).catch(() => undefined));
    const found = url.startsWith("/tools/berth/") && body !== undefined;
    response.writeHead(found ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "application/octet-stream" });
    response.end(found ? body : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, address: `http://127.0.0.1:${server.address().port}/tools/berth/` };
}

/** Serves such a folder, and starts Chromium. */
export async function launch(folder, extra) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? program("chromium"), args: FLAGS });
  const { server, address } = await serve(folder, extra);

  return {
    /** Opens the page in a profile of its own, and notes what it asks for and what it throws. */
    async open({ fragment = "", before, ...options } = {}) {
      const context = await browser.newContext({ viewport: WIDE, ...options });
      context.setDefaultTimeout(60_000);
      const page = Object.assign(await context.newPage(), { asked: [], thrown: [] });
      context.on("request", (request) => page.asked.push(request));
      page.on("pageerror", (error) => page.thrown.push(error.message));
      await before?.(page, address);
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
export const tabs = async (page) => (await page.getByRole("tab").allInnerTexts()).map((name) => name.trim());
export const texts = (page, selector) => page.locator(selector).allInnerTexts();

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

export async function example(page, title) {
  await button(page, title).click();
  await answer(page, /./);
}

async function choose(page, label, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, label).click()]);
  await chooser.setFiles(files);
}

/** Opens files, given as texts or bytes by name. */
export async function pick(page, files) {
  const chosen = Object.entries(files).map(([name, data]) => ({
    name,
    mimeType: "text/plain",
    buffer: Buffer.from(data),
  }));
  await choose(page, "Open files", chosen);
  await page.getByRole("textbox", { name: `Text of ${Object.keys(files).sort()[0]}` }).waitFor();
}

/** Opens the one folder that all the files' names start with. */
export function pickFolder(page, files) {
  const [top] = Object.keys(files)[0].split("/");
  return inFolder(files, async (parent) => {
    await choose(page, "Open a folder", `${parent}/${top}`);
    await page.getByRole("textbox", { name: `Text of ${top}/` }).waitFor();
  });
}

export async function showFile(page, name) {
  await page.locator(`[role="tab"][title="${name}"]`).click();
  await page.getByRole("textbox", { name: `Text of ${name}` }).waitFor();
}

export async function giveRole(page, name, label) {
  await showFile(page, name);
  await page.getByLabel("Use of this file").selectOption({ label });
}

/** Clicks a choice under Download, and gives the name and the bytes of what that saves. */
export async function download(page, name) {
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    page.locator(".choice strong", { hasText: name }).click(),
  ]);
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
