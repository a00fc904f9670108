// What can be asked about a plan.
import assert from "node:assert/strict";
import { test } from "node:test";
import { answer, begin, button, example, giveRole, host, pagesForTests, pick, texts } from "./harness.js";
import { OFFER, RUNNING, site } from "./problems.js";

const open = pagesForTests();

async function running(t) {
  const page = await open(t);
  await pick(page, { "site.yaml": site(), "running.json": RUNNING });
  await giveRole(page, "running.json", "Where units are now");
  await answer(page, "Everything fits");
  return page;
}

test("a chosen unit says on each host why it is not there, and a chosen host what it would take", async (t) => {
  const page = await running(t);
  await button(page, "db/0").click();
  await host(page, "d").locator(".alternative").waitFor();
  assert.match(await host(page, "d").innerText(), /disk=ssd/);
  assert.match(await host(page, "b").locator(".alternative").innerText(), /share a host/);

  await button(page, "Put db/0 on d").click();
  await page.locator(".why").getByText("No plan exists").waitFor();
  assert.deepEqual(await texts(page, ".cm-clash"), []);
  await page.locator(".why .conflict").getByRole("button", { name: "site.yaml:11" }).first().click();
  assert.match((await texts(page, ".cm-clash")).join(), /affinity: db, hosts/);

  await button(page, "Put db/0 on b").click();
  await page.getByText("There is a plan, with 2 moved").waitFor();
  assert.deepEqual(await texts(page, '[data-mark="moved"]'), ["db/1", "db/0"]);
  await button(page, "Put it back").click();
  assert.deepEqual(await texts(page, "[data-mark]"), []);
});

test("a chosen application says how many fit, and what stops one more", async (t) => {
  const page = await running(t);
  await button(page, "web ×3").click();
  await button(page, "How many fit?").click();
  await page.getByRole("heading", { name: "6 units of web would fit" }).waitFor();
  assert.match(await page.locator(".why").innerText(), /It has 3 now\. That is proven the most[^]*cpu/);
  await button(page, "Take d down").click();
  await page.getByRole("heading", { name: "4 units of web would fit" }).waitFor();
});

test("a sheet of hosts on offer gives the cheapest to add", async (t) => {
  const page = await open(t);
  await pick(page, { "site.yaml": site(9), "offer.csv": OFFER });
  await giveRole(page, "offer.csv", "Hosts on offer");
  await page.getByText("2 hosts for 15, proven the cheapest").waitFor();
  assert.doesNotMatch(await answer(page, "No plan exists"), /left out/);
  assert.deepEqual(await texts(page, ".purchase tbody th"), ["small", "large"]);
});

test("the drill has each loss's units, moves and verdict, worst first", async (t) => {
  const page = await running(t);
  await button(page, "host").click();
  await page.getByText("Survives 1 of 4 losses · 2 degraded · 1 fails").waitFor();
  assert.deepEqual(
    (await texts(page, "tbody tr")).map((row) => row.trim().replace(/\s+/g, " ")),
    [
      "c 2 2 fails: too few are left of web",
      "a 1 – degraded: db/0 must wait",
      "b 1 – degraded: db/1 must wait",
      "d 1 1 survives",
    ],
  );
  await page.locator("tbody").getByRole("button", { name: "d", exact: true }).click();
  await page.getByText("With d down, 1 unit dies").waitFor();
});

test("Stop keeps the plan and the losses so far, and counts no untried one as failed", async (t) => {
  const page = await open(t);
  await example(page, "1,000 hosts");
  await button(page, "rack").click();
  await page.getByText(/ [1-9] of 30 losses tried/).waitFor();
  await button(page, "Stop").click();
  const caption = await page.locator(".drill caption").innerText();
  const [tried, untried] = /of (\d+) loss.* (\d+) more were not settled/.exec(caption).slice(1).map(Number);
  assert.equal(tried + untried, 30);
  assert.ok(tried > 0);
  await answer(page, "Everything fits");
});

test("a wave lights up its hosts", async (t) => {
  const page = await open(t);
  await begin(
    page,
    "berth: 1\nhosts: {node: {count: 5}}\napplications: {db: {units: 5}}\nrules: [{anti-affinity: db}]",
  );
  await answer(page, "Everything fits");
  await button(page, "Show waves").click();
  await page.getByText("3 waves, proven the fewest").waitFor();
  await button(page, "Wave 1").click();
  for (const listed of await texts(page, ".waves .actions")) {
    assert.deepEqual(await texts(page, '[data-lit="true"] strong'), listed.match(/node-\d/g));
    await button(page, "Next wave").click();
  }
});
