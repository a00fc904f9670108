import { batch, computed, signal } from "@preact/signals";
import { examples } from "berth-examples";
import { fromFragment } from "../core/link.js";
import { parsePlace, type Place } from "../core/place.js";
import { blankWork, isBlank, withFiles, type Settings, type Work, type WorkFile } from "../core/work.js";
import { count, list } from "../core/words.js";
import { complain, notice } from "./notice.js";
import { forget, lastOpen, loadSaved, rememberOpen, save, saved, type Saved } from "./storage.js";

export const work = signal<Work>(blankWork());
/** The example or saved record that the work is, if it is one as it stands. */
export const openId = signal<string>();
/** Counts the times that other work was opened. */
export const visit = signal(0);
export const example = computed(() => examples.find(({ id }) => id === openId.value));

export const activeName = signal("");
export const activeFile = computed(
  () => work.value.files.find((file) => file.name === activeName.value) ?? (work.value.files[0] as WorkFile),
);
/** Where the editor should go next. */
export const destination = signal<Place>();

// Each tab saves under ids of its own, so two tabs never overwrite each other's changes.
let own: Saved | undefined;

export function open(next: Work, id?: string): void {
  own = undefined;
  batch(() => {
    work.value = next;
    openId.value = id;
    activeName.value = "";
    notice.value = undefined;
    visit.value++;
  });
  if (id) rememberOpen(id);
}

/** Changes the work and saves it. A changed example becomes the user's own copy. */
function change(next: Work): void {
  const replaced = own || example.value ? undefined : openId.value;
  own = { id: own?.id ?? crypto.getRandomValues(new Uint32Array(2)).join("-"), changed: Date.now(), work: next };
  save(own);
  if (replaced) forget(replaced);
  rememberOpen(own.id);
  batch(() => {
    work.value = next;
    openId.value = own?.id;
  });
}

function changeWithUndo(next: Work, text: string): void {
  const before = work.value;
  change(next);
  const undo = () => {
    const editedSince = work.value.files.filter((file) => !next.files.includes(file));
    change({ ...withFiles(before, editedSince), settings: work.value.settings });
  };
  notice.value = { text, action: { label: "Undo", act: undo } };
}

/** Someone who pastes over an example may not see that its hosts and options still apply. */
function offerToDropExample(name: string, text: string): void {
  const others = work.value.files.filter((file) => file.name !== name).map((file) => file.name);
  const old = activeFile.value.text.trim();
  const isReplaced = !text.includes(old.slice(0, 20)) && !text.includes(old.slice(-20));
  if (!isReplaced || others.length === 0) return;
  const drop = () => {
    const files = work.value.files.filter((file) => !others.includes(file.name));
    change({ ...blankWork(), ...(files.length > 0 && { files }) });
  };
  notice.value = { text: `Still read from the example: ${list(others)}.`, action: { label: "Remove", act: drop } };
}

export function changeSettings(changes: Partial<Settings>): void {
  change({ ...work.value, settings: { ...work.value.settings, ...changes } });
}

export function changeFile(name: string, changes: Partial<WorkFile>): void {
  if (example.value && changes.text !== undefined) offerToDropExample(name, changes.text);
  const takenRole = changes.role === "previous" || changes.role === "plan" ? changes.role : undefined;
  const files = work.value.files.map((file): WorkFile => {
    if (file.name === name) return { ...file, ...changes };
    return file.role === takenRole ? { ...file, role: "referenced" } : file;
  });
  batch(() => {
    change({ ...work.value, files });
    activeName.value = changes.name ?? name;
  });
}

export function addBlankFile(): void {
  const { files } = work.value;
  let number = files.length + 1;
  while (files.some((file) => file.name === `file-${number}.yaml`)) number++;
  const name = `file-${number}.yaml`;
  change({ ...work.value, files: [...files, { name, text: "", role: "input" }] });
  goTo(name);
}

/** Adds the user's files. They do not join an example, whose deployment would clash with theirs. */
export function addFiles(added: WorkFile[]): void {
  if (example.value) open(blankWork());
  const names = new Set(added.map((file) => file.name));
  const replaced = work.value.files.filter((file) => names.has(file.name) && !isBlank(file));
  const next = withFiles(work.value, added);
  if (replaced.length) changeWithUndo(next, `Replaced ${count(replaced.length, "file")} of the same name.`);
  else change(next);
  activeName.value = added[0]?.name ?? "";
}

export function removeFile(name: string): void {
  const files = work.value.files.filter((file) => file.name !== name);
  changeWithUndo({ ...work.value, files: files.length ? files : blankWork().files }, `Removed ${name}.`);
}

/** Moves a file one place towards the front: among a deployment's files, later ones override. */
export function moveEarlier(name: string): void {
  const files = [...work.value.files];
  const index = files.findIndex((file) => file.name === name);
  files.splice(index - 1, 0, ...files.splice(index, 1));
  change({ ...work.value, files });
}

export function deleteSaved(id: string): void {
  forget(id);
  if (id === openId.value) open(blankWork());
}

/** Shows a place in the editor. */
export function goTo(at: string): void {
  const place = parsePlace(at);
  batch(() => {
    activeName.value = place.file;
    destination.value = place;
  });
}

/** Opens the link in the address, else what was open last, else the first example. */
export async function restore(): Promise<void> {
  await loadSaved();
  const known = [...saved.value, ...examples];
  const last = known.find(({ id }) => id === lastOpen()) ?? known[0];
  if (last) open(last.work, last.id);
  await openLink();
}

export async function openLink(): Promise<void> {
  const fragment = location.hash.slice(1);
  if (!fragment) return;
  // The files should not linger in the address bar, where they go stale at the first edit.
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const shared = await fromFragment(fragment);
    const json = JSON.stringify(shared);
    const twin = saved.value.find((record) => JSON.stringify(record.work) === json);
    const hadWork = saved.value.some((record) => record !== twin);
    open(shared, twin?.id);
    change(shared);
    if (hadWork) notice.value = { text: "Opened the link. What you had before is under Your work." };
  } catch (error) {
    complain(error);
  }
}
