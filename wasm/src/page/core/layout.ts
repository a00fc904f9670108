import type { Result } from "../../api/result.js";
import type { Host, Preview } from "./preview.js";
import { naturally } from "./words.js";

export interface Unit {
  name: string;
  application: string;
  /** The host that it came from, if it moved. */
  from?: string;
}

/** A host, or without an inventory a machine, and what is on it. */
export interface Box {
  name: string;
  host?: Host;
  /** Juju's number for the host's machine. */
  machine?: string;
  units: Unit[];
  containers: Map<string, Unit[]>;
  /** Units that were here before the host was taken down. */
  lost: Unit[];
}

export interface Zone {
  name: string;
  boxes: Box[];
}

export function applicationOf(unit: string): string {
  return unit.slice(0, unit.lastIndexOf("/"));
}

export function unitsOf(box: Box): Unit[] {
  return [...box.units, ...[...box.containers.values()].flat()];
}

/** The share of the host's scarcest resource that is in use, if it has any. */
export function fullness({ host }: Box): number | undefined {
  return host?.use.length ? Math.max(...host.use.map((use) => use.share)) : undefined;
}

/** Arranges a plan by zone, host and container. Hosts in `down` show what they held in `before`. */
export function layOut({ result, view }: Preview, before?: Result, down?: ReadonlySet<string>): Zone[] {
  const boxes = new Map(view.hosts.map((host) => [host.name, emptyBox(host.name, host)]));
  const origins = new Map(result.changes?.map((change) => [change.unit, change.from]));
  for (const [name, { host, machine = name }] of Object.entries(result.units ?? {})) {
    if (host !== undefined && down?.has(host)) continue;
    const [, parent = machine, container] = /^(.*)\/([^/]+\/\d+)$/s.exec(machine) ?? [];
    const box = entry(boxes, host ?? parent, () => emptyBox(host ?? parent));
    if (parent !== box.name) box.machine = parent;
    const unit = { name, application: applicationOf(name), from: origins.get(name) };
    (container ? entry(box.containers, container, () => []) : box.units).push(unit);
  }
  for (const [name, { host = "" }] of Object.entries(before?.units ?? {})) {
    if (down?.has(host)) boxes.get(host)?.lost.push({ name, application: applicationOf(name) });
  }
  const zones = new Map<string, Zone>();
  for (const box of [...boxes.values()].sort(byName)) {
    const name = box.host?.zone ?? "";
    entry(zones, name, () => ({ name, boxes: [] })).boxes.push(box);
  }
  return [...zones.values()].sort(byName);
}

/** What dies with some hosts, by the drill's definitions. */
export function damage({ units = {} }: Result, down: ReadonlySet<string>) {
  const tallies = new Map<string, { all: number; left: number }>();
  let lost = 0;
  for (const [name, { host = "" }] of Object.entries(units)) {
    const tally = entry(tallies, applicationOf(name), () => ({ all: 0, left: 0 }));
    tally.all++;
    if (down.has(host)) lost++;
    else tally.left++;
  }
  const where = (test: (all: number, left: number) => boolean) =>
    [...tallies].filter(([, { all, left }]) => test(all, left)).map(([name]) => name);
  return {
    lost,
    outage: where((_, left) => left === 0),
    noQuorum: where((all, left) => all >= 3 && left > 0 && 2 * left <= all),
  };
}

export function entry<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

function emptyBox(name: string, host?: Host): Box {
  return { name, host, units: [], containers: new Map(), lost: [] };
}

function byName(a: { name: string }, b: { name: string }): number {
  return naturally(a.name, b.name);
}
