// The module and the command line give the same bytes.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as berth from "../dist/npm/index.node.js";
import { examples } from "../examples/catalogue.js";
import { jobFor } from "../src/page/core/job.js";
import { commandLine, inFolder, OFFER, RUNNING, site } from "./problems.js";

function sample(id) {
  const { work, drain = [] } = examples.find((example) => example.id === id);
  const { files, flags } = jobFor("solve", work);
  const args = [
    ...flags.inputs,
    ...flags.stacks.map((name) => `--stack=${name}`),
    `--stack-per-host=${flags.stackPerHost}`,
    ...Object.entries(flags.overcommit).map((pair) => `--overcommit=${pair.join("=")}`),
    ...drain.map((host) => `--drain=${host}`),
    ...(flags.previous ? [`--previous=${flags.previous}`] : []),
  ];
  return { files, flags: { ...flags, drain }, args };
}

async function compare(command, { files, flags, args }, options = {}, moreArgs = []) {
  const { json, result } = await berth[command](files, { ...flags, ...options });
  assert.equal(json, await inFolder(files, (cwd) => commandLine(cwd, [command, ...args, ...moreArgs, "-o=json"])));
  return result;
}

for (const { id } of examples) {
  const status = id === "cannot-fit" ? "infeasible" : "optimal";
  test(`solve ${id}`, async () => {
    assert.equal((await compare("solve", sample(id))).status, status);
  });
  if (id === "fleet") continue;
  test(`solve ${id} with gini alone`, async () => {
    assert.equal((await compare("solve", sample(id), { engine: "sat" }, ["--engine=sat"])).status, status);
  });
}

test("validate, check, drill and replanning", async () => {
  const zones = sample("zones");
  zones.files["plan.json"] = (await berth.solve(zones.files)).json;
  assert.equal((await compare("validate", zones)).status, "valid");
  assert.equal((await compare("check", zones, { plan: "plan.json" }, ["--plan=plan.json"])).status, "valid");
  assert.equal((await compare("drill", zones, { lose: "zone" }, ["--lose=zone"])).losses.length, 3);
  const replanned = await compare(
    "solve",
    zones,
    { previous: "plan.json", down: ["a-0"], retire: ["ceph-osd/1"], maxMoves: 5, seed: 7, overcommit: { cpu: 1.5 } },
    ["--previous=plan.json", "--down=a-0", "--retire=ceph-osd/1", "--max-moves=5", "--seed=7", "--overcommit=cpu=1.5"],
  );
  assert.ok(replanned.changes.length > 0);
});

test("drains, waves and survival", async () => {
  const files = { "site.yaml": site(2), "plan.json": RUNNING };
  const small = { files, flags: { inputs: ["site.yaml"] }, args: ["site.yaml"] };
  const drained = await compare("solve", small, { previous: "plan.json", drain: ["c"] }, [
    "--previous=plan.json",
    "--drain=c",
  ]);
  assert.ok(drained.steps.length > 0);
  const { waves } = await compare("waves", small, { hosts: ["zone=east"], maxDown: 1 }, [
    "--hosts=zone=east",
    "--max-down=1",
  ]);
  assert.deepEqual(waves.toSorted(), [["a"], ["c"]]);
  assert.equal((await compare("solve", small, { survive: "zone" }, ["--survive=zone"])).status, "infeasible");
  const degraded = await compare("solve", small, { survive: "zone", allow: ["cannot-restart"] }, [
    "--survive=zone",
    "--allow=cannot-restart",
  ]);
  assert.equal(degraded.status, "optimal");
});

test("partial plans and explanations", async () => {
  const small = {
    files: { "site.yaml": site(), "plan.json": RUNNING },
    flags: { inputs: ["site.yaml"] },
    args: ["site.yaml"],
  };
  const partial = await compare("solve", small, { partial: true, down: ["a"] }, ["--partial", "--down=a"]);
  assert.equal(partial.pending.length, 1);
  const [about, args] = [{ plan: "plan.json", unit: "db/0" }, ["--plan=plan.json", "--unit=db/0"]];
  assert.ok((await compare("explain", small, about, args)).alternatives.every((group) => group.blocked_by));
  assert.equal((await compare("explain", small, { ...about, host: "b" }, [...args, "--host=b"])).cost.moves, 2);
});

test("how many fit, and what to buy", async () => {
  const args = ["site.yaml"];
  assert.equal(
    (await compare("fit", { files: { "site.yaml": site() }, args }, { app: "web" }, ["--app=web"])).fit.units,
    6,
  );
  const short = { files: { "site.yaml": site(9), "offer.csv": OFFER }, args };
  assert.deepEqual((await compare("buy", short, { from: "offer.csv" }, ["--from=offer.csv"])).purchase, {
    small: 1,
    large: 1,
  });
});

test("a Rancher template's methods and fields", async () => {
  for (const [asked, status] of [
    [".Stack.Name", "valid"],
    [".Environment.Name", "valid"],
    [".Stacks", "invalid"],
    ["div 1 0", "invalid"], // a panic, which must be recovered in a stripped module too
  ]) {
    const files = { "shop/docker-compose.yml": `version: "2"\nservices:\n  web-{{ ${asked} }}: {image: nginx}\n` };
    // A field that Rancher lacks is no sign of Rancher.
    const forced = status === "invalid" ? [{ dialect: "rancher" }, ["--dialect=rancher"]] : [{}, []];
    assert.equal((await compare("validate", { files, args: Object.keys(files) }, ...forced)).status, status);
  }
});

for (const output of ["csv", "juju", "juju-script", "terraform", "kubernetes"]) {
  test(`the output ${output}`, async () => {
    const { files, flags, args } = sample(output === "kubernetes" ? "stranded" : "nested");
    const [written] = (await berth.solve(files, { ...flags, output })).files;
    assert.equal(written.text, await inFolder(files, (cwd) => commandLine(cwd, ["solve", ...args, "-o", output])));
  });
}

for (const [id, output] of Object.entries({ stacks: "compose", heat: "heat" })) {
  test(`the output ${output}`, async () => {
    const { files, flags, args } = sample(id);
    const wanted = await inFolder(files, (cwd) => {
      commandLine(cwd, ["solve", ...args, "-o", output, "--out=out"]);
      return readdirSync(join(cwd, "out"), { recursive: true })
        .map((name) => [name, join(cwd, "out", name)])
        .filter(([, path]) => statSync(path).isFile())
        .map(([name, path]) => ({
          name,
          text: readFileSync(path, "utf8"),
          executable: (statSync(path).mode & 0o100) > 0,
        }));
    });
    assert.ok(wanted.length > 1);
    assert.deepEqual(new Set((await berth.solve(files, { ...flags, output })).files), new Set(wanted));
  });
}
