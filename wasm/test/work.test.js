// Files coming in, staying, and going out in a link.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { deflateSync } from "node:zlib";
import { fromFragment } from "../src/page/core/link.js";
import { answer, begin, button, editor, pagesForTests, paste, pick, showFile, tabs } from "./harness.js";
import { BUNDLE, HOSTS, inFolder } from "./problems.js";

const open = pagesForTests();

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

test("work that version 1 saved opens whole, and can be carried on", async (t) => {
  const records = JSON.parse(stored("saved.json"));
  const before = async (page, address) => {
    await page.goto(`${address}logo.svg`);
    await page.evaluate(async (records) => {
      const opening = globalThis.indexedDB.open("berth");
      opening.onupgradeneeded = () => {
        const store = opening.result.createObjectStore("work");
        for (const record of records) store.put(record, record.id);
      };
      await new Promise((resolve) => (opening.onsuccess = resolve));
      globalThis.localStorage.setItem("berth-open", records[0].id);
    }, records);
  };
  const page = await open(t, { before });
  await answer(page, "The plan holds");
  for (const { name, role } of records[0].work.files) {
    await showFile(page, name);
    assert.equal(await page.getByLabel("Use of this file").inputValue(), role);
  }
  const { files, settings } = await fromFragment((await linkOf(page)).hash.slice(1));
  assert.deepEqual(files, records[0].work.files);
  assert.deepEqual({ ...settings, ...records[0].work.settings }, settings);

  await page.keyboard.press("Escape");
  await button(page, "Your work").click();
  await page.locator(".choice", { hasText: /^cloud\// }).click();
  // Version 1 had no role for a folder's files, and passed over other tools' all the same.
  assert.match(await answer(page, "Everything fits"), /3 units/);
  await editor(page).press("ControlOrMeta+Home");
  await page.keyboard.type("# later\n");
  await answer(page, "Everything fits");
  await page.reload();
  assert.match(await editor(page).innerText(), /^# later/);
  await button(page, "Your work").click();
  assert.equal(await page.locator(".choice").count(), records.length);
});

test("two tabs of the browser each keep their own work", async (t) => {
  const first = await open(t);
  await paste(first, `# first\n${BUNDLE}`);
  await answer(first, "The files are sound");
  for (const [i, edit] of [
    (page) => paste(page, `# other\n${BUNDLE}`),
    async (page) => {
      await editor(page).press("ControlOrMeta+Home");
      await page.keyboard.type("# other\n");
    },
  ].entries()) {
    await first.reload();
    await answer(first, "The files are sound");
    const other = await first.context().newPage();
    await other.goto(first.url());
    await other.getByText("# first").waitFor();
    await edit(other);
    await answer(other, "The files are sound");
    await first.reload();
    assert.match(await editor(first).innerText(), /^# first/);
    await other.reload();
    assert.match(await editor(other).innerText(), /^# other/);
    await button(other, "Your work").click();
    assert.equal(await other.locator(".choice").count(), 2 + i);
    await other.close();
  }
});

test("hosts that were pasted over the example's stay when the rest of it is removed", async (t) => {
  const page = await open(t);
  await paste(page, BUNDLE);
  await showFile(page, "hosts.yaml");
  await paste(page, HOSTS);
  assert.match(await answer(page, "Everything fits"), /4 units/);
  assert.equal(await button(page, "Remove").count(), 0);

  await button(page, "Nested by index").click();
  await button(page, "Add an empty file").click();
  await paste(page, HOSTS);
  await page.getByText("Still read from the example: bundle.yaml and hosts.yaml").waitFor();
  await button(page, "Remove").click();
  await answer(page, "Nothing to place yet");
  assert.deepEqual(await tabs(page), ["file-2.yaml"]);
  assert.match(await editor(page).innerText(), /zone: north/);
  await button(page, "Undo").click();
  assert.deepEqual(await tabs(page), ["bundle.yaml", "hosts.yaml", "file-2.yaml"]);
});

test("Undo brings back a removed or replaced file, and keeps what was typed since", async (t) => {
  const page = await open(t);
  const bothAreKept = async () => {
    await editor(page).press("ControlOrMeta+Home");
    await page.keyboard.type("# since");
    await button(page, "Undo").click();
    await showFile(page, "bundle.yaml");
    assert.match(await editor(page).innerText(), /^# mine/);
    await showFile(page, "bundle-2.yaml");
    assert.match(await editor(page).innerText(), /^# since/);
  };
  await begin(page, `# mine\n${BUNDLE}`);
  await button(page, "Remove this file").click();
  await bothAreKept();

  await begin(page, `# mine\n${BUNDLE}`);
  await pick(page, { "bundle.yaml": BUNDLE });
  await page.getByText("Replaced bundle.yaml").waitFor();
  await bothAreKept();
});

test("saved work can be told apart, and a double click deletes none", async (t) => {
  const page = await open(t);
  await begin(page, BUNDLE);
  await answer(page, "The files are sound");
  await begin(page, BUNDLE.replace("web:", "shop:"));
  await answer(page, "The files are sound");
  await button(page, "Your work").click();
  const [newer, older] = await page.locator(".choice").allInnerTexts();
  assert.match(newer, /db and shop.*open now/);
  assert.match(older, /db and web/);
  await button(page, "Delete bundle.yaml").last().dblclick();
  assert.equal(await page.locator(".choice").count(), 2);
  await button(page, "Delete for good").click();
  await page.reload();
  await button(page, "Your work").click();
  assert.match(await page.locator(".choice").innerText(), /db and shop/);
});

test("a browser that keeps nothing gets a warning, and the page works", async (t) => {
  const before = (page) =>
    page.addInitScript('indexedDB.open = () => { throw new DOMException("", "SecurityError"); }');
  const page = await open(t, { before });
  await page.getByRole("alert").getByText("This browser will not keep your work").waitFor();
  await begin(page, BUNDLE, HOSTS);
  assert.match(await answer(page, "Everything fits"), /4 units/);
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
  await pick(page, { "one.txt": Buffer.from(`\uFEFF${HOSTS.replaceAll("\n", "\r\n")}`, "utf16le"), "two.txt": BUNDLE });
  await page.getByText("4 units on 3 hosts").waitFor();
  await button(page, "Remove this file").click();
  await answer(page, "The files are sound");
  await button(page, "Undo").click();
  await answer(page, "Everything fits");
  assert.deepEqual(await tabs(page), ["one.txt", "two.txt"]);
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
