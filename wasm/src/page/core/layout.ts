import type { Action } from "../../api/result.js";
import { hasPlan, isChecked, type Amounts, type Host, type Preview, type UnitPlace } from "./preview.js";
import { naturally } from "./words.js";

export interface Unit {
  name: string;
  application: string;
  /** How it came to its host or, for one that is gone, how it went. */
  mark?: "added" | "moved" | "started" | "left" | "removed" | "stopped" | "waits" | "lost";
  /** The other host of a move. */
  other?: string;
}

/** A host, or without an inventory a machine, and what is on it. */
export interface Box {
  name: string;
  host?: Host;
  /** Juju's number for the host's machine. */
  machine?: string;
  units: Unit[];
  containers: Map<string, Unit[]>;
  /** Units that were here before. */
  gone: Unit[];
  /** A unit has the host to itself, so what is left is no room. */
  isWhole: boolean;
  /** What is in use, of each resource that some unit needs. */
  load: Map<string, number>;
}

export interface Zone {
  name: string;
  boxes: Box[];
}

type Places = Map<string, UnitPlace>;

export function applicationOf(unit: string): string {
  return unit.slice(0, unit.lastIndexOf("/"));
}

export function unitsOf(box: Box): Unit[] {
  return [...box.units, ...[...box.containers.values()].flat()];
}

export function gains(box: Box): boolean {
  return unitsOf(box).some((unit) => unit.mark);
}

export function isChanged(box: Box): boolean {
  return box.gone.length > 0 || gains(box);
}

/** The share of the host's scarcest resource that is in use, if it has any. */
export function fullness({ host, load, isWhole }: Box): number | undefined {
  const shares = [...load].map(([resource, used]) => used / (host?.total[resource] ?? Infinity));
  if (isWhole) return 1;
  return shares.length ? Math.max(...shares) : undefined;
}

/**
 * Arranges a plan by zone, host and container, with what changed marked: in one step, counted from 0, or else in all.
 * Without a plan it shows where units are now. The hosts in `dead` hold nothing.
 */
export function layOut(preview: Preview, dead: ReadonlySet<string>, step?: number): Zone[] {
  const { result, view } = preview;
  const [from, to] = placesAround(preview, step);
  const actions = new Map((step === undefined ? result.changes : result.steps?.[step])?.map((a) => [a.unit, a.action]));
  const pending = new Set(result.pending);
  const boxes = new Map(view.hosts.map((host) => [host.name, emptyBox(host.name, host)]));
  for (const [name, { host, machine = host ?? name }] of to) {
    if (host !== undefined && dead.has(host)) continue;
    const [, parent = machine, container] = /^(.*)\/([^/]+\/\d+)$/s.exec(machine) ?? [];
    const box = entry(boxes, host ?? parent, () => emptyBox(host ?? parent));
    if (parent !== box.name) box.machine = parent;
    box.isWhole ||= view.wholeHosts && !container;
    const other = from.get(name)?.host;
    const arrival = !from.has(name) ? (actions.get(name) === "start" ? "started" : "added") : "moved";
    const mark = !from.has(name) || other !== host ? arrival : undefined;
    const unit: Unit = { name, application: applicationOf(name), mark, other };
    (container ? entry(box.containers, container, () => []) : box.units).push(unit);
  }
  for (const [name, { host = "" }] of from) {
    const other = to.get(name)?.host;
    if (!dead.has(host) && other === host) continue;
    const end = actions.get(name) === "stop" ? "stopped" : pending.has(name) ? "waits" : "removed";
    const mark = dead.has(host) ? "lost" : other === undefined ? end : "left";
    boxes.get(host)?.gone.push({ name, application: applicationOf(name), mark, other });
  }
  addLoads([...boxes.values()], preview);
  const zones = new Map<string, Zone>();
  for (const box of [...boxes.values()].sort(byName)) {
    const name = box.host?.zone ?? "";
    entry(zones, name, () => ({ name, boxes: [] })).boxes.push(box);
  }
  return [...zones.values()].sort(byName);
}

/** Where units are before and after a step, or all the steps. */
function placesAround(preview: Preview, step?: number): [Places, Places] {
  const { result, view } = preview;
  const [before, after] = [new Map(Object.entries(view.before ?? {})), new Map(Object.entries(result.units ?? {}))];
  if (!hasPlan(preview)) return view.hosts.length ? [before, before] : [after, after];
  if (!view.before || isChecked(preview)) return [after, after];
  if (step === undefined) return [before, after];
  const take = (places: Places, actions: Action[]) => {
    for (const { unit, action, to } of actions) {
      const end = after.get(unit);
      if (action === "remove" || action === "stop") places.delete(unit);
      else places.set(unit, end && end.host === to ? end : { host: to });
    }
    return places;
  };
  const from = take(before, result.steps?.slice(0, step).flat() ?? []);
  return [from, take(new Map(from), result.steps?.[step] ?? [])];
}

/** An empty bar for a resource that no unit needs would suggest that they take none, when the files do not say. */
function addLoads(boxes: Box[], { view }: Preview): void {
  const needs = new Map<string, Amounts>(view.applications.map((app) => [app.name, app.needs]));
  const needed = [...new Set([...needs.values(), ...Object.values(view.needs)].flatMap(Object.keys))].sort();
  for (const box of boxes) {
    const amounts = unitsOf(box).map(({ name, application }) => view.needs[name] ?? needs.get(application));
    for (const resource of needed.filter((name) => (box.host?.total[name] ?? 0) > 0)) {
      box.load.set(
        resource,
        [box.host?.used, ...amounts].reduce((sum, amount) => sum + (amount?.[resource] ?? 0), 0),
      );
    }
  }
}

function entry<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = create()));
  return value;
}

function emptyBox(name: string, host?: Host): Box {
  return { name, host, units: [], containers: new Map(), gone: [], isWhole: false, load: new Map() };
}

function byName(a: { name: string }, b: { name: string }): number {
  return naturally(a.name, b.name);
}
