// Which files the answer rests on, and how the page says so.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  answer,
  begin,
  button,
  download,
  example,
  giveRole,
  host,
  pagesForTests,
  paste,
  pick,
  pickFolder,
  showFile,
  tabs,
  texts,
} from "./harness.js";
import { BUNDLE, commandLine, HOSTS, inFolder, manual, RUNNING, site } from "./problems.js";

const open = pagesForTests();
const compose = (replicas) => `services:\n  web:\n    image: nginx\n    deploy: {replicas: ${replicas}}\n`;
const POOL = manual("heat/pool/stack.yaml", "heat/pool/web.yaml");
const leftOut = (page) =>
  page
    .getByRole("tab")
    .filter({ has: page.getByLabel("is left out") })
    .allInnerTexts();

test("the user's files are never planned on an example's hosts", async (t) => {
  const page = await open(t);
  await answer(page, "Everything fits");
  await paste(page, BUNDLE);
  await answer(page, "The files are sound");
  await page.getByText("Only your text is read").waitFor();

  await example(page, "One stack per host");
  await pick(page, { "mine.yaml": BUNDLE });
  assert.match(await answer(page, "The files are sound"), /4 units/);
  assert.deepEqual(await tabs(page), ["mine.yaml"]);
  assert.equal(await page.getByLabel("Stacks").inputValue(), "");
});

test("with nothing to read, the page asks which file it should", async (t) => {
  const page = await open(t);
  await pickFolder(page, { "heat/pool/stack.yaml": POOL["stack.yaml"], "heat/pool/web.yaml": POOL["web.yaml"] });
  await answer(page, "Which file should be read?");
  await button(page, "Read as input: heat/pool/stack.yaml").click();
  assert.match(await answer(page, "The files are sound"), /3 units/);
  assert.deepEqual(await leftOut(page), []);

  await begin(page, BUNDLE);
  for (const role of ["Only if referred to", "Where units are now", "A plan to check"]) {
    await giveRole(page, "bundle.yaml", role);
    await answer(page, "Which file should be read?");
  }
});

for (const [name, units, files] of [
  [
    "a Compose override",
    5,
    {
      "shop/compose.yaml": compose(2),
      "shop/compose.override.yaml": compose("'${COUNT}'"),
      "shop/.env": "COUNT=5\n",
      "shop/hosts.yaml": HOSTS,
      "shop/other-tool.json": '{"colour": "blue"}',
      "shop/logo.png": "not text",
    },
  ],
  [
    "a Heat environment",
    7,
    {
      "shop/stack.yaml": POOL["stack.yaml"],
      "shop/web.yaml": POOL["web.yaml"],
      "shop/large.env": "parameters: {size: 7}\n",
    },
  ],
]) {
  test(`a folder with ${name} is read as the command line reads it`, async (t) => {
    const page = await open(t);
    await pickFolder(page, files);
    assert.match(await answer(page, /fits|sound/), new RegExp(`^${units} units`, "m"));
    await button(page, "Download").click();
    const command = "shop/hosts.yaml" in files ? "solve" : "validate";
    const wanted = await inFolder(files, (cwd) => commandLine(cwd, [command, "shop", "-o=json"]));
    assert.deepEqual(JSON.parse((await download(page, "(JSON)")).data).units, JSON.parse(wanted).units);
  });
}

test("a subfolder's files are marked as left out, and equal names can be told apart", async (t) => {
  const page = await open(t);
  await pickFolder(page, {
    "cloud/bundle.yaml": BUNDLE,
    "cloud/east/hosts.yaml": HOSTS,
    "cloud/west/hosts.yaml": HOSTS,
  });
  assert.match(await answer(page, "The files are sound"), /2 files left out/);
  assert.deepEqual(await leftOut(page), ["east/hosts.yaml", "west/hosts.yaml"]);
  await button(page, "Read as input: cloud/east/hosts.yaml").click();
  assert.match(await answer(page, "Everything fits"), /1 file left out/);
  await giveRole(page, "cloud/bundle.yaml", "Only if referred to");
  assert.match(await answer(page, "Nothing to place yet"), /add a deployment/);
});

test("Kubernetes manifests and a spreadsheet are recognised and downloaded", async (t) => {
  const page = await open(t);
  await example(page, "Stranded pod");
  assert.equal(await page.locator(".file-bar .kind").innerText(), "Kubernetes manifest");
  assert.match(await page.locator(".findings").innerText(), /search.*Pending/);
  await button(page, "Download").click();
  const manifests = await download(page, "Kubernetes manifests");
  assert.equal(manifests.name, "manifests.yaml");
  assert.match(String(manifests.data), /nodeAffinity/);
  await page.keyboard.press("Escape");

  await pick(page, { "hosts.csv": "\uFEFFName;Zone;RAM (GB)\r\nx;a;8\r\ny;b;8\r\nz;c;8\r\n", "mine.yaml": BUNDLE });
  assert.match(await answer(page, "Everything fits"), /4 units on 3 hosts/);
  assert.equal(await page.locator(".file-bar .kind").innerText(), "CSV inventory");
});

test("messages name the page's controls, and lead to them", async (t) => {
  const page = await open(t);
  await begin(page, compose("'${COUNT:?}'"), HOSTS);
  await answer(page, /mistake/);
  assert.doesNotMatch(await page.locator(".answer").innerText(), /--set/);
  await page.locator(".findings").getByRole("button", { name: "Variables" }).first().click();
  await page.locator('[name="variables"]:focus').waitFor();
  await page.keyboard.type("COUNT=2");
  assert.match(await answer(page, "Everything fits"), /2 units/);

  await button(page, "New").click();
  await pick(page, { "a-site.yaml": site(), "running.json": RUNNING });
  await answer(page, /mistake/);
  assert.doesNotMatch(await page.locator(".answer").innerText(), /--previous|--plan/);
  await page.locator(".findings").getByRole("button", { name: "Where units are now" }).click();
  await page.locator(".file-bar select:focus").selectOption({ label: "Where units are now" });
  assert.match(await answer(page, "Everything fits"), /no changes/);
});

test("subordinates, whole hosts and deployed machines are shown as what they are", async (t) => {
  const page = await open(t);
  await pick(page, manual("juju/bundle.yaml", "juju/maas.json"));
  await showFile(page, "bundle.yaml");
  await answer(page, "Everything fits");
  const legend = await page.locator(".applications").innerText();
  assert.doesNotMatch(legend, /×0/);
  assert.match(legend, /no units of their own: keystone-router/);
  assert.match(await page.locator(".host", { hasText: "nova-compute/0" }).innerText(), /Taken whole/);
  assert.deepEqual(await host(page, "acacia").locator(".kind").allInnerTexts(), ["deployed"]);
  assert.ok(!(await texts(page, ".host .kind")).includes("down"));
});
