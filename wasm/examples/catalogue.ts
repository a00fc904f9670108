// The page's examples. This runs at build time, and the page gets its result.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { withChanged } from "../src/page/core/edits.js";
import { defaultSettings, type Settings, type Work } from "../src/page/core/work.js";
import { interlocked } from "./interlocked.js";

export interface Example {
  id: string;
  title: string;
  /** What to look at, or to try. */
  blurb: string;
  work: Work;
  /** Hosts that are being drained when it opens. */
  drain?: string[];
}

const MANUAL = "../../testdata";

const catalogue: Example[] = [
  {
    id: "nested",
    title: "Nested by index",
    blurb:
      "Click a host or zone to take it down or drain it. Stock Juju lacks =N, hence the warnings: Download gives a bundle that it accepts.",
    work: workOf(read("nested/bundle.yaml", "nested/hosts.yaml")),
  },
  {
    id: "zones",
    title: "Three per zone",
    blurb: "A list of zones goes round, so nine units make three in each. Try 12, then 13, or run the drill below.",
    work: workOf(read(`${MANUAL}/juju/zones.yaml`, `${MANUAL}/juju/hosts.yaml`)),
  },
  {
    id: "stacks",
    title: "One stack per host",
    blurb: "Each customer's copy of a Rancher stack gets a host of its own. Add a fourth stack under Options.",
    work: workOf(
      read(
        `${MANUAL}/compose/shop/docker-compose.yml`,
        `${MANUAL}/compose/shop/rancher-compose.yml`,
        `${MANUAL}/compose/rancher-hosts.json`,
      ),
      { stacks: "acme, nova, zenith", stackPerHost: true },
    ),
  },
  {
    id: "heat",
    title: "Heat's two repairs",
    blurb:
      "Heat would fail twice while creating this stack. Download gives the templates mended, and pinned to the plan.",
    work: workOf(
      read(
        "heat/stack.yaml",
        ...["hypervisors", "services", "flavors"].map((name) => `${MANUAL}/heat/cloud/${name}.json`),
      ),
      { overcommit: "cpu=4" },
    ),
  },
  {
    id: "stranded",
    title: "Stranded pod",
    blurb:
      "This Kubernetes release fits, yet the scheduler would leave a pod Pending. Download gives manifests pinned to the plan.",
    work: workOf(read(`${MANUAL}/kubernetes/release.yaml`, `${MANUAL}/kubernetes/nodes.yaml`)),
  },
  {
    id: "drain",
    title: "Drain a node",
    blurb: "A live Kubernetes cluster, from two dumps. The steps keep to its disruption budget. Try node-3 as well.",
    work: withChanged(
      workOf(read(`${MANUAL}/kubernetes/running.yaml`, `${MANUAL}/kubernetes/nodes.yaml`)),
      "running.yaml",
      { role: "previous" },
    ),
    drain: ["node-1"],
  },
  {
    id: "cannot-fit",
    title: "Cannot fit",
    blurb: "Only some of the seven rules are to blame. Click a line number to go there, and try a remedy.",
    work: workOf(read("cannot-fit.yaml")),
  },
  {
    id: "interlocked",
    title: "Interlocked",
    blurb:
      "A half-filled Latin square: moving any unit breaks another rule. The search gets stuck here, and the SAT solver finds the plan.",
    work: workOf({ "teams.yaml": interlocked(20, 170) }),
  },
  {
    id: "fleet",
    title: "1,000 hosts",
    blurb: "Each cell is a host. Search for a rack, a host or a unit, or choose an application to see where it went.",
    work: workOf(read("fleet/fleet.yaml", "fleet/racks.yaml")),
  },
];

export const examples = catalogue.map((example): Example => {
  const files = example.work.files.map((file) => ({ ...file, example: example.id }));
  return { ...example, work: { ...example.work, files } };
});

function read(...paths: string[]): Record<string, string> {
  return Object.fromEntries(
    paths.map((path) => [basename(path), readFileSync(new URL(path, import.meta.url), "utf8")]),
  );
}

function workOf(texts: Record<string, string>, settings: Partial<Settings> = {}): Work {
  return {
    files: Object.entries(texts).map(([name, text]) => ({ name, text, role: "input" })),
    settings: { ...defaultSettings, ...settings },
  };
}
