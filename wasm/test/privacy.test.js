import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { answer, begin, button, download, host, pagesForTests } from "./harness.js";
import { BUNDLE, HOSTS } from "./problems.js";

const open = pagesForTests();

test("the page asks only for its own files, and sends nothing", async (t) => {
  const page = await open(t);
  await begin(page, BUNDLE, HOSTS);
  await answer(page, "Everything fits");
  await button(page, "Download").click();
  await download(page, "Table (CSV)");
  await page.keyboard.press("Escape");
  await button(page, "Share").click();
  const own = ["", ...readdirSync("dist/page")].map((name) => `GET ${page.url()}${name}`);
  const asked = page.asked.map((request) => `${request.method()} ${request.url()}`);
  assert.ok(asked.includes(`GET ${page.url()}berth.wasm`));
  assert.deepEqual(
    asked.filter((request) => !own.includes(request) && !request.startsWith("GET blob:")),
    [],
  );
});

test("the policy keeps the page and its worker from another server", async (t) => {
  let heard = 0;
  const other = createServer((_, response) => response.end(String(++heard)));
  await once(other.listen(0, "127.0.0.1"), "listening");
  t.after(() => other.close());
  const page = await open(t);
  await answer(page, "Everything fits");
  const send = `fetch("http://127.0.0.1:${other.address().port}/", { mode: "no-cors" }).then(() => "sent", () => "blocked")`;
  assert.equal(await page.evaluate(send), "blocked");
  assert.equal(await page.workers()[0].evaluate(send), "blocked");
  assert.equal(heard, 0);
});

test("names that look like markup stay text", async (t) => {
  const page = await open(t);
  const name = "<script>alert(1)<script><b>x";
  await begin(page, `berth: 1\nhosts: {"${name}": {zone: "${name}"}}\napplications: {"${name}": {"${name}": 1}}`);
  await answer(page, /mistake|fits/);
  assert.ok((await page.locator(".findings").innerText()).includes(name));
  await begin(page, `berth: 1\nhosts: {"${name}": {zone: "${name}"}}\napplications: {"${name}": {units: 1}}`);
  await page.getByLabel("File name").fill(name);
  await page.keyboard.press("Enter");
  await answer(page, "Everything fits");
  assert.equal(await host(page, name).locator(".unit").innerText(), `${name}/0`);
  assert.equal(await page.getByRole("tab").innerText(), name);
  assert.equal(await page.locator("body script, body b").count(), 0);
});
