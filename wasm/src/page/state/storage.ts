import { signal } from "@preact/signals";
import { createStore, del, set, values, type UseStore } from "idb-keyval";
import * as v from "valibot";
import { workSchema, type Work } from "../core/work.js";

const savedSchema = v.object({
  id: v.string(),
  changed: v.number(),
  work: workSchema,
  /** What was in it when it was last planned. */
  about: v.optional(v.string(), ""),
});
export type Saved = v.InferOutput<typeof savedSchema>;

const LAST_OPEN = "berth-open";

/** The user's pieces of work, the last changed first. */
export const saved = signal<Saved[]>([]);
/** Whether the browser refused the last thing that it was asked. */
export const isUnsaved = signal(false);

let store: UseStore | undefined;

async function stored<T>(act: (store: UseStore) => Promise<T>): Promise<T | undefined> {
  try {
    const answer = await act((store ??= createStore("berth", "work")));
    isUnsaved.value = false;
    return answer;
  } catch {
    isUnsaved.value = true;
    return undefined;
  }
}

export async function loadSaved(): Promise<void> {
  // After a refusal, the store would lack what this tab has.
  const records = isUnsaved.value ? undefined : await stored(values<unknown>);
  if (!records) return;
  saved.value = records
    .flatMap((record) => (v.is(savedSchema, record) ? [v.parse(savedSchema, record)] : []))
    .sort((a, b) => b.changed - a.changed);
}

/** The one record that this tab may write. A lock keeps other tabs from it, so their changes go to new ones. */
let claim: { id: string; isGranted: boolean; release?: () => void } | undefined;

/** Makes the next change go to a record if no other tab has it open, and otherwise to a new one. */
export function continueIn(id?: string, isNew = false): void {
  claim?.release?.();
  const mine: typeof claim = (claim = id === undefined ? undefined : { id, isGranted: isNew });
  // Pages that are served without TLS have no locks.
  if (!mine || !("locks" in navigator)) return;
  navigator.locks
    .request(`berth-${mine.id}`, { ifAvailable: true }, async (lock) => {
      if (!lock || claim !== mine) return;
      mine.isGranted = true;
      await new Promise<void>((release) => (mine.release = release));
    })
    .catch(() => undefined);
}

/** Saves work, and gives its record's id. */
export function save(work: Work): string {
  const id = claim?.isGranted ? claim.id : crypto.getRandomValues(new Uint32Array(2)).join("-");
  if (id !== claim?.id) continueIn(id, true);
  const record = { id, changed: Date.now(), work, about: claimed()?.about ?? "" };
  saved.value = [record, ...saved.value.filter((other) => other.id !== id)];
  void stored((store) => set(id, record, store));
  return id;
}

/** Notes what the open work holds, to tell it from other work with the same file names. */
export function describe(about: string): void {
  const record = claimed();
  if (!record || record.about === about) return;
  record.about = about;
  void stored((store) => set(record.id, record, store));
}

function claimed(): Saved | undefined {
  return saved.peek().find(({ id }) => claim?.isGranted && id === claim.id);
}

export function forget(id: string): void {
  saved.value = saved.value.filter((record) => record.id !== id);
  void stored((store) => del(id, store));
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
    // Storage is switched off, and the page says so.
  }
}
