// What the page says about files.
import assert from "node:assert/strict";
import { test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
import { answer, begin, button, download, editor, host, pagesForTests, paste } from "./harness.js";
import { BUNDLE, HOSTS, packing } from "./problems.js";

const open = pagesForTests();
const texts = (locator) => locator.allInnerTexts();

test("a pasted bundle shows its machines, and with hosts its plan", async (t) => {
  const page = await open(t);
  await begin(page, BUNDLE);
  await answer(page, "The files are sound");
  assert.equal(await page.locator(".host").count(), 3);
  assert.match(await page.locator(".host", { hasText: "db/0" }).locator(".container").innerText(), /lxd\/0\s+web\/0/);
  assert.equal(await page.locator(".file-bar .kind").innerText(), "Juju bundle");

  await button(page, "Add an empty file").click();
  await paste(page, HOSTS);
  assert.match(await answer(page, "Everything fits"), /4 units on 3 hosts · proven best/);
  for (const zone of ["east", "north", "west"]) {
    assert.equal(await host(page, `Zone ${zone}`).locator(".unit", { hasText: "db/" }).count(), 1);
  }
  await button(page, "web ×1").click();
  assert.deepEqual(await texts(page.locator('[data-highlighted="true"]')), ["web/0"]);
  await page.getByRole("button", { name: /^\d+ rules?$/ }).click();
  await page.locator(".rules .quiet", { hasText: "db" }).click();
  assert.deepEqual((await texts(page.locator('[data-highlighted="true"]'))).sort(), ["db/0", "db/1", "db/2"]);
});

test("the open example can be opened again", async (t) => {
  const page = await open(t);
  await answer(page, "Everything fits");
  await button(page, "Take larch down").click();
  assert.match(await answer(page, "No plan exists"), /larch down/);
  await button(page, "Nested by index").click();
  assert.doesNotMatch(await answer(page, "Everything fits"), /down/);
});

test("a mistake is underlined where it stands, until it is mended", async (t) => {
  const page = await open(t);
  await begin(page, BUNDLE.replace("num_units: 1", "num_units: three"));
  await answer(page, "1 mistake to mend");
  assert.deepEqual(await texts(page.locator(".cm-lintRange-error")), ["three"]);
  await button(page, "bundle.yaml:7").click();
  await page.keyboard.press("Shift+End");
  await page.keyboard.type("3");
  await answer(page, "The files are sound");
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
});

test("a conflict marks all its lines, and a click goes to one in another file", async (t) => {
  const page = await open(t);
  const rules = "rules:\n  - {affinity: db, hosts: zone=east}\n  - {spread: db, soft: 1}\n  - {anti-affinity: db}\n";
  await begin(page, rules, "berth: 1\napplications: {db: {units: 3}}", HOSTS);
  await answer(page, "No plan exists");
  assert.match(await page.locator(".remedies").innerText(), /run 2 units of db/);
  await button(page, "bundle.yaml:4").first().click();
  assert.deepEqual(await texts(page.locator(".cm-clash")), [rules.split("\n")[1], rules.split("\n")[3]]);
  assert.match(await page.locator(".cm-focused .cm-activeLine").innerText(), /anti-affinity/);
});

test("taking a zone down shows what dies and what moves", async (t) => {
  const page = await open(t);
  await begin(page, "berth: 1\napplications: {web: {units: 6}}\nrules: [{spread: web, soft: 1}]", HOSTS);
  await answer(page, "Everything fits");
  const doomed = await texts(host(page, "Zone east").locator(".unit"));
  await button(page, "Take zone east down").click();
  await page.getByText("There is a plan, with 2 moved").waitFor();
  assert.match(await page.locator(".what-if").innerText(), /2 units die/);
  assert.deepEqual(await texts(host(page, "Zone east").locator("del")), doomed);
  assert.deepEqual((await texts(page.locator('[data-mark="moved"]'))).sort(), doomed.sort());
  await button(page, "Bring back").click();
  assert.deepEqual((await texts(host(page, "Zone east").locator("button.unit"))).sort(), doomed);
});

test("a thousand hosts are a map that can be searched and opened", async (t) => {
  const page = await open(t);
  await button(page, "1,000 hosts").click();
  await answer(page, "Everything fits");
  await page.getByRole("searchbox", { name: "Find a host" }).fill("rack=b6");
  await page.getByText("33 hosts marked").waitFor();
  await page.getByRole("application", { name: /az3/ }).press("Enter");
  await page.keyboard.press("ArrowRight");
  await host(page, "c0-1").waitFor();
});

test("downloads hold the plan on show", async (t) => {
  const page = await open(t);
  await begin(page, BUNDLE, HOSTS);
  await answer(page, "Everything fits");
  const shown = await page.locator(".host", { hasText: "web/0" }).getAttribute("aria-label");
  await button(page, "Download").click();
  assert.equal(JSON.parse((await download(page, "Plan (JSON)")).data).units["web/0"].host, shown);
  assert.ok((await download(page, "Table (CSV)")).data.includes(`web/0,web,${shown},`));
  const bundle = await download(page, "Juju bundle");
  assert.equal(bundle.name, "bundle.yaml");
  assert.ok(bundle.data.includes(shown));
  await page.keyboard.press("Escape");

  await button(page, "One stack per host").click();
  await answer(page, "Everything fits");
  await button(page, "Download").click();
  const zipped = unzipSync((await download(page, "Pinned Compose files")).data);
  assert.match(strFromU8(zipped["label-hosts.sh"]), /cust-1/);
});

test("a Heat template is mended with no hosts", async (t) => {
  const page = await open(t);
  await button(page, "Heat's two repairs").click();
  for (const name of ["hypervisors", "services", "flavors"]) {
    await page.getByRole("tab", { name }).click();
    await button(page, "Remove this file").click();
  }
  await answer(page, "The files are sound");
  await button(page, "Download").click();
  assert.match(strFromU8(unzipSync((await download(page, "Heat templates")).data)["stack.yaml"]), /refs_map/);
});

async function startEndlessRun(page, seconds) {
  await button(page, "New").click();
  await page.getByText("Options", { exact: true }).click();
  await page.getByLabel("Engine").selectOption("sat");
  await page.getByLabel("Time limit").fill(seconds);
  await paste(page, packing(12));
}

test("Stop, a new edit and a timeout each end a long gini run", async (t) => {
  const page = await open(t);
  await startEndlessRun(page, "3600");
  await page.getByText("Planning · 2 s").waitFor();
  await button(page, "Stop").click();
  await answer(page, "No answer yet");

  await page.getByLabel("Time limit").fill("3601");
  await page.getByText("Planning · 2 s").waitFor();
  await page.getByRole("heading", { name: "Planning…" }).waitFor();
  await paste(page, BUNDLE);
  await answer(page, "The files are sound");

  await page.getByLabel("Time limit").fill("2");
  await paste(page, packing(12));
  await answer(page, "No answer yet");
});

test("a worker that dies is replaced, and the text is intact", async (t) => {
  const page = await open(t);
  await answer(page, "Everything fits");
  await startEndlessRun(page, "3600");
  await button(page, "Stop").waitFor();
  await page.workers().at(-1).evaluate('void setTimeout(() => { throw new RangeError("out of memory"); })');
  assert.match(await answer(page, "The planner stopped"), /out of memory/);
  assert.match(await editor(page).innerText(), /job-20/);
  await page.getByLabel("Engine").selectOption("auto");
  await answer(page, "No plan exists");
});

test("an option that cannot be read says so", async (t) => {
  const page = await open(t);
  await page.getByText("Options", { exact: true }).click();
  await page.getByLabel("Overcommit").fill("cpu");
  assert.match(await answer(page, "An option needs mending"), /RESOURCE=FACTOR/);
  await page.getByLabel("Overcommit").fill("cpu=2");
  await answer(page, "Everything fits");
  assert.match(await host(page, "cedar").innerText(), /\/ 64\b/);
});
