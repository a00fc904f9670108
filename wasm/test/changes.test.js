// Replans: what changes, in which steps, and what can be downloaded.
import assert from "node:assert/strict";
import { test } from "node:test";
import { strFromU8, unzipSync } from "fflate";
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
  showFile,
  texts,
} from "./harness.js";
import { BUNDLE, commandLine, HOSTS, inFolder, manual, packing, planOf, RUNNING, site } from "./problems.js";

const open = pagesForTests();
const marked = async (page, mark) => (await texts(page, `.host [data-mark="${mark}"]`)).sort();
const unitsOn = (page, name) => host(page, name).locator("button.unit").allInnerTexts();

async function saved(page, choice) {
  await button(page, "Download").click();
  const { data } = await download(page, choice);
  await page.keyboard.press("Escape");
  return String(data);
}

test("a replan says and marks what is added and removed, or that nothing changes", async (t) => {
  const page = await open(t);
  await pick(page, { "site.yaml": site(3), "running.json": RUNNING });
  await giveRole(page, "running.json", "Where units are now");
  assert.match(await answer(page, "Everything fits"), /no changes/);
  assert.equal(await page.locator("[data-mark]").count(), 0);

  await showFile(page, "site.yaml");
  await paste(page, site(5));
  assert.match(await answer(page, "Everything fits"), /2 added/);
  assert.deepEqual(await marked(page, "added"), ["web/3", "web/4"]);

  await paste(page, site(2));
  assert.match(await answer(page, "Everything fits"), /1 removed/);
  assert.match((await marked(page, "removed")).join(), /^web\/\d\s+removed$/);
});

test("the picture follows the steps of a drain", async (t) => {
  const page = await open(t);
  await example(page, "Drain a node");
  await page.getByText("With node-1 drained").waitFor();
  assert.deepEqual(await unitsOn(page, "node-1"), []);
  const { steps } = JSON.parse(await saved(page, "Plan (JSON)"));
  assert.ok(steps.length > 1);

  await button(page, `Walk through ${steps.length} steps`).click();
  for (const [index, actions] of steps.entries()) {
    await page.getByRole("heading", { name: `Step ${index + 1} of ${steps.length}` }).waitFor();
    const moves = actions.filter(({ action }) => action === "move");
    assert.deepEqual(await marked(page, "moved"), moves.map(({ unit }) => unit).sort());
    for (const { unit, to } of moves) assert.ok((await unitsOn(page, to)).includes(unit));
    const later = steps
      .slice(index + 1)
      .flat()
      .filter(({ from }) => from === "node-1");
    assert.deepEqual((await unitsOn(page, "node-1")).sort(), later.map(({ unit }) => unit).sort());
    await button(page, "Next step").click();
  }
});

test("a host can be dead or drained", async (t) => {
  const page = await open(t);
  await pick(page, {
    "site.yaml": site(2),
    "running.json": planOf({ "db/0": "a", "db/1": "b", "web/0": "c", "web/1": "c" }),
  });
  await giveRole(page, "running.json", "Where units are now");
  await answer(page, "Everything fits");
  await button(page, "Take c down").click();
  await page.getByText("Nothing is left of web").waitFor();
  await button(page, "Walk through 1 step").waitFor();
  await button(page, "Drain").click();
  await button(page, "Walk through 2 steps").waitFor();
  assert.doesNotMatch(await page.locator(".what-if").innerText(), /Nothing is left/);
});

test("a partial plan shows what waits, and why", async (t) => {
  const page = await open(t);
  await begin(page, site(8));
  await answer(page, "No plan exists");
  await button(page, "Place what fits").click();
  assert.match(await answer(page, "2 units must wait"), /8 units on 4 hosts/);
  const waiting = await texts(page, ".waiting .unit");
  assert.equal(waiting.length, 2);
  assert.equal(new Set([...waiting, ...(await texts(page, ".host .unit"))]).size, 10);
  assert.match(await page.locator(".conflict").innerText(), /cpu/);
  await paste(page, BUNDLE);
  await answer(page, "The files are sound");

  await pick(page, { "hosts.yaml": "hosts: {a: {count: 2}}" });
  await answer(page, /must wait/);
  assert.match(await saved(page, "Juju bundle"), /postgresql\s+num_units: 2/);
});

test("changes are marked on the map", async (t) => {
  const page = await open(t);
  await begin(
    page,
    "berth: 1\nhosts: {node: {count: 130, resources: {cpu: 4}}}\napplications: {web: {units: 130, needs: {cpu: 1}}}",
  );
  await answer(page, "Everything fits");
  assert.equal(await page.locator(".cells .sign").count(), 0);
  await page.getByRole("application").press("Enter");
  await button(page, "Take node-0 down").click();
  await page.getByRole("heading", { name: "Hosts that change" }).waitFor();
  await answer(page, "Everything fits");
  assert.equal((await page.locator(".cells .sign").getAttribute("d")).match(/v/g).length, 1);
  assert.equal((await marked(page, "moved")).length, 1);
});

for (const [role, flag] of [
  ["Where units are now", "--previous"],
  ["A plan to check", "--plan"],
]) {
  test(`a juju status as “${role}” gives the command line's answers`, async (t) => {
    const { "status.yaml": status } = manual("juju/status.yaml");
    const bundle = `applications:
  metal: {charm: ubuntu, num_units: 3}
  guest: {charm: ubuntu, num_units: 2, to: ["kvm:metal=0", "kvm:metal=1"]}
`;
    const files = { "bundle.yaml": bundle, "status.yaml": status };
    const asked = (command, ...args) => inFolder(files, (cwd) => commandLine(cwd, [command, "bundle.yaml", ...args]));
    const page = await open(t);
    await pick(page, files);
    await giveRole(page, "status.yaml", role);
    await answer(page, /fits|holds/);
    assert.match(await host(page, "c-0").innerText(), /machine 9/);
    const csv = await saved(page, "Table (CSV)");
    assert.equal(csv, await asked(flag === "--plan" ? "check" : "solve", flag, "status.yaml", "-o=csv"));
    assert.match(csv, /guest\/5,guest,b-0,az2,4\/kvm\/2/);

    await button(page, "zone").click();
    await page.locator(".drill table").waitFor();
    const { losses } = JSON.parse(await asked("drill", flag, "status.yaml", "--lose=zone", "-o=json"));
    assert.deepEqual((await texts(page, ".loss strong")).sort(), losses.map(({ verdict }) => verdict).sort());

    files["spare.yaml"] = "hosts: {spare: {zone: az3, resources: {cpu: 32, memory: 128G}}}";
    await pick(page, { "spare.yaml": files["spare.yaml"] });
    await answer(page, /No plan exists|breaks/);
    await page.locator(".findings").getByRole("button", { name: "with its hosts" }).first().click();
    await page.locator(".file-bar select:focus").selectOption({ label: `${role}, with its hosts` });
    await answer(page, /fits|holds/);
    await button(page, "Take c-0 down").click();
    await page.getByText("There is a plan").waitFor();
    assert.equal(
      await saved(page, "Plan (JSON)"),
      await asked("solve", "status.yaml", "spare.yaml", "--previous=status.yaml", "--down=c-0", "-o=json"),
    );
  });
}

test("with a host down, every download holds the plan in the picture", async (t) => {
  const page = await open(t);
  await begin(page, BUNDLE, HOSTS);
  await answer(page, "Everything fits");
  const hostOfWeb = () => page.locator(".host:has(button.unit:text-is('web/0'))").getAttribute("aria-label");
  const dead = await hostOfWeb();
  await button(page, `Take ${dead} down`).click();
  await page.getByText("There is a plan").waitFor();
  const now = await hostOfWeb();
  for (const choice of ["Plan (JSON)", "Table (CSV)", "Juju bundle", "Juju script", "Terraform"]) {
    const text = await saved(page, choice);
    assert.ok(text.includes(now), choice);
    if (choice !== "Plan (JSON)") assert.ok(!text.replace(/^\s*#.*/gm, "").includes(dead), `${choice}: ${text}`);
  }
});

test("a checked plan that breaks a rule is downloaded as it is, and never deployed", async (t) => {
  const page = await open(t);
  const plan = planOf({ "db/0": "a-0", "db/1": "a-1", "db/2": "b-0", "web/0": "c-1" });
  await pick(page, { "bundle.yaml": BUNDLE, "hosts.yaml": HOSTS, "plan.json": plan });
  await giveRole(page, "plan.json", "A plan to check");
  await answer(page, /The plan breaks/);
  assert.match(await saved(page, "Table (CSV)"), /web\/0,web,c-1/);
  await button(page, "Download").click();
  await page.getByText("This plan breaks rules, so there is nothing to deploy").waitFor();
  assert.equal(await page.getByRole("button", { name: "Juju bundle" }).count(), 0);
});

test("a stopped search's plan is written with no new search", async (t) => {
  const page = await open(t);
  const sizes = [...packing(20).matchAll(/job-(\d+)/g)].map(([, size]) => size);
  const services = sizes.map(
    (size) => `  job-${size}: {image: job, deploy: {resources: {reservations: {cpus: "${size}"}}}}\n`,
  );
  await button(page, "New").click();
  await page.getByText("Options", { exact: true }).click();
  await page.getByLabel("Engine").selectOption("sat");
  await page.getByLabel("Objective").selectOption("hosts,penalty,moves");
  await page.getByLabel("Time limit").fill("3600");
  await pick(page, {
    "stack.yml": `version: "3.8"\nservices:\n${services.join("")}`,
    "hosts.yaml": packing(20).split("\n")[1],
  });
  await page.getByText("best plan so far").waitFor();
  await button(page, "Stop").click();
  assert.match(await answer(page, "Everything fits"), /not proven best/);
  const shown = await page.locator(".host:has(button.unit:text-is('job-79/0'))").getAttribute("aria-label");
  await button(page, "Download").click();
  const { data } = await download(page, "Pinned Compose files");
  const stack = Object.entries(unzipSync(data)).find(([name]) => name.endsWith("stack.yml"))[1];
  assert.match(strFromU8(stack).split("job-79:")[1], new RegExp(`${shown}\\b`));
});
