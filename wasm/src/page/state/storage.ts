import { signal } from "@preact/signals";
import { createStore, del, set, values } from "idb-keyval";
import * as v from "valibot";
import { workSchema } from "../core/work.js";
import { complain } from "./notice.js";

const savedSchema = v.object({ id: v.string(), changed: v.number(), work: workSchema });
export type Saved = v.InferOutput<typeof savedSchema>;

const store = createStore("berth", "work");
const LAST_OPEN = "berth-open";

/** The user's pieces of work, the last changed first. */
export const saved = signal<Saved[]>([]);

export async function loadSaved(): Promise<void> {
  const records = await values<unknown>(store).catch(() => []);
  saved.value = records
    .flatMap((record) => (v.is(savedSchema, record) ? [v.parse(savedSchema, record)] : []))
    .sort((a, b) => b.changed - a.changed);
}

let warned = false;

export function save(record: Saved): void {
  saved.value = [record, ...saved.value.filter(({ id }) => id !== record.id)];
  set(record.id, record, store).catch(() => {
    if (!warned) complain("This browser will not keep your work, so a reload would lose it.");
    warned = true;
  });
}

export function forget(id: string): void {
  saved.value = saved.value.filter((record) => record.id !== id);
  del(id, store).catch(complain);
}

/** What this tab had open or, in a new tab, what was opened last. */
export function lastOpen(): string | null {
  try {
    return sessionStorage.getItem(LAST_OPEN) ?? localStorage.getItem(LAST_OPEN);
  } catch {
    return null;
  }
}

export function rememberOpen(id: string): void {
  try {
    for (const storage of [sessionStorage, localStorage]) storage.setItem(LAST_OPEN, id);
  } catch {
    // Storage is switched off, and save says so.
  }
}
