// Files coming in, staying, and going out in a link.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { fromFragment } from "../src/page/core/link.js";
import { answer, begin, button, editor, pagesForTests, paste } from "./harness.js";
import { BUNDLE, HOSTS, inFolder } from "./problems.js";

const open = pagesForTests();
const tabs = (page) => page.getByRole("tab").allInnerTexts();
const stored = (name) => readFileSync(`../testdata/v1/${name}`, "utf8").trim();

async function linkOf(page) {
  await button(page, "Share").click();
  await page.getByText("Whoever has the link has the files").waitFor();
  await page.locator(".copy-row button:enabled").waitFor();
  return new URL(await page.getByLabel("Link", { exact: true }).inputValue());
}

test("a link carries the files and options to another browser", async (t) => {
  const sender = await open(t);
  await begin(sender, `# 港 ⚓\n${BUNDLE}`, HOSTS);
  await sender.getByText("Options", { exact: true }).click();
  await sender.getByLabel("Engine").selectOption("sat");
  const link = await linkOf(sender);
  assert.equal(link.search, "");

  const receiver = await open(t, { fragment: link.hash.slice(1) });
  assert.match(await answer(receiver, "Everything fits"), /4 units/);
  assert.match(await editor(receiver).innerText(), /港 ⚓/);
  assert.equal(await receiver.getByLabel("Engine").inputValue(), "sat");
  assert.equal((await linkOf(receiver)).hash, link.hash);
});

test("a link of version 1 opens whole", async (t) => {
  const work = JSON.parse(stored("link.json"));
  const opened = await fromFragment(stored("link.txt"));
  assert.deepEqual(opened.files, work.files);
  assert.deepEqual({ ...opened.settings, ...work.settings }, opened.settings);
  const page = await open(t, { fragment: stored("link.txt") });
  await answer(page, "The plan holds");
});

test("work survives a reload, an example and a link", async (t) => {
  const page = await open(t);
  await begin(page, `# mine\n${BUNDLE}`);
  await answer(page, "The files are sound");
  await page.reload();
  assert.match(await editor(page).innerText(), /# mine/);

  await button(page, "Cannot fit").click();
  await page.goto(`${page.url()}#${stored("link.txt")}`);
  await page.getByText("What you had before is under Your work").waitFor();
  await button(page, "Your work").click();
  await page.locator(".choice", { hasText: /^bundle\.yaml/ }).click();
  assert.match(await editor(page).innerText(), /# mine/);
});

test("a bad link gets a message, and the page still works", async (t) => {
  const packed = (data) => `v1.${deflateSync(data).toString("base64url")}`;
  const page = await open(t);
  const address = page.url();
  for (const [fragment, message] of [
    [stored("link.txt").slice(0, -30), "damaged"],
    [packed('{"files": 3}'), "damaged"],
    [packed(Buffer.alloc(100 << 20, " ")), "too large"],
    ["v2.abc", "later version"],
  ]) {
    await page.goto(`${address}#${fragment}`);
    await page.getByRole("alert").getByText(message).waitFor();
    await button(page, "Dismiss").click();
  }
  await answer(page, "Everything fits");
});

test("picked files are recognised by content, and a removed one can be brought back", async (t) => {
  const page = await open(t);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Open files").click()]);
  await chooser.setFiles([
    {
      name: "one.txt",
      mimeType: "text/plain",
      buffer: Buffer.from(`\uFEFF${HOSTS.replaceAll("\n", "\r\n")}`, "utf16le"),
    },
    { name: "two.txt", mimeType: "text/plain", buffer: Buffer.from(BUNDLE) },
  ]);
  await page.getByText("4 units on 3 hosts").waitFor();
  await button(page, "Remove this file").click();
  await answer(page, "The files are sound");
  await button(page, "Undo").click();
  await answer(page, "Everything fits");
  assert.deepEqual(await tabs(page), ["one.txt", "two.txt"]);
});

test("a folder is read as the command line reads it", async (t) => {
  const page = await open(t);
  await answer(page, "Everything fits");
  const files = {
    "shop/compose.yaml": "services:\n  web:\n    image: nginx\n    deploy: {replicas: 5}\n",
    "shop/hosts.yaml": HOSTS,
    "shop/other-tool.json": '{"colour": "blue"}',
    "shop/logo.png": "not text",
  };
  await inFolder(files, async (folder) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Open a folder").click()]);
    await chooser.setFiles(`${folder}/shop`);
    await page.getByRole("tab", { name: "compose.yaml" }).waitFor();
  });
  assert.match(await answer(page, "Everything fits"), /^5 units/m);
  assert.deepEqual((await tabs(page)).sort(), ["compose.yaml", "hosts.yaml", "other-tool.json"]);
});

test("pasting over an example offers to remove the rest of it", async (t) => {
  const page = await open(t);
  await paste(page, BUNDLE);
  await button(page, "Remove").click();
  await answer(page, "The files are sound");
  assert.deepEqual(await tabs(page), ["bundle.yaml"]);
});

test("a dropped file becomes a tab", async (t) => {
  const page = await open(t);
  await editor(page).waitFor();
  await inFolder({ "dropped.yaml": BUNDLE }, async (folder) => {
    const devtools = await page.context().newCDPSession(page);
    const data = { items: [], files: [`${folder}/dropped.yaml`], dragOperationsMask: 1 };
    const send = (type) => devtools.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
    await send("dragEnter");
    await send("dragOver");
    await page.getByText("Drop files or a folder").waitFor();
    await send("dragOver");
    await send("drop");
    await answer(page, "The files are sound");
  });
  assert.deepEqual(await tabs(page), ["dropped.yaml"]);
});
