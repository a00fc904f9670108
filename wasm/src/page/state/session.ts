import { batch, computed, signal } from "@preact/signals";
import { examples } from "berth-examples";
import { freeName, undone, withChanged, withFiles, without, withoutExample } from "../core/edits.js";
import { fromFragment } from "../core/link.js";
import { parsePlace, type Place } from "../core/place.js";
import { blankWork, defaultSettings, isBlank, type Settings, type Work, type WorkFile } from "../core/work.js";
import { list } from "../core/words.js";
import { complain, notice } from "./notice.js";
import { continueIn, forget, lastOpen, loadSaved, rememberOpen, save, saved } from "./storage.js";

export const work = signal<Work>(blankWork());
/** The example or saved record that the work is, if it is one as it stands. */
export const openId = signal<string>();
/** The work as it was opened. It is a new object each time that any is. */
export const visit = signal({ opened: work.value });
export const example = computed(() => examples.find(({ id }) => id === openId.value));

export const activeName = signal("");
export const activeFile = computed(
  () => work.value.files.find((file) => file.name === activeName.value) ?? (work.value.files[0] as WorkFile),
);
/** Where the editor should go next. */
export const destination = signal<Place>();

export function open(next: Work, id?: string): void {
  batch(() => {
    work.value = next;
    openId.value = id;
    activeName.value = "";
    notice.value = undefined;
    visit.value = { opened: next };
  });
  continueIn(example.value ? undefined : id);
  if (id) rememberOpen(id);
}

/** Changes the work and saves it. A changed example becomes the user's own copy. */
function change(next: Work): void {
  const id = save(next);
  rememberOpen(id);
  batch(() => {
    work.value = next;
    openId.value = id;
  });
}

/** Undoing one change offers to undo the one before. */
function changeWithUndo(before: Work, after: Work, text: string): void {
  const earlier = notice.value?.action && notice.value;
  const undo = () => {
    change(undone(work.value, before, after));
    notice.value = earlier;
  };
  change(after);
  notice.value = { text, action: { label: "Undo", act: undo } };
}

/** The work without what is left of an example. Any edits to that stay in the record that has them. */
function leaveExample(from: Work): Work {
  const id = from.files.find((file) => file.example)?.example ?? activeFile.value.example;
  if (!id) return from;
  continueIn();
  return withoutExample(from, examples.find((known) => known.id === id)?.work.settings ?? defaultSettings);
}

const exampleNames = ({ files }: Work) => list(files.filter((file) => file.example).map((file) => file.name));

/** Takes in an edit. One that replaces the whole text brings a file of the user's own. */
export function changeText(name: string, text: string, replacesAll: boolean): void {
  const next = withChanged(work.value, name, replacesAll ? { text, example: undefined } : { text });
  // Work from an earlier visit stays as it was.
  if (replacesAll && work.value === visit.value.opened) continueIn();
  if (!replacesAll || !activeFile.value.example) change(next);
  else if (!exampleNames(next)) change(leaveExample(next));
  else changeWithUndo(next, leaveExample(next), `Only your text is read. Emptied the example's ${exampleNames(next)}.`);
}

export function removeExample(): void {
  const next = without(leaveExample(work.value), isBlank);
  changeWithUndo(work.value, next, `Removed the example's ${exampleNames(work.value)}.`);
}

export function changeSettings(changes: Partial<Settings>): void {
  change({ ...work.value, settings: { ...work.value.settings, ...changes } });
}

export function changeFile(name: string, changes: Partial<WorkFile>): void {
  batch(() => {
    change(withChanged(work.value, name, changes));
    activeName.value = changes.name ?? name;
  });
}

export function addBlankFile(): void {
  const { files } = work.value;
  const name = freeName(files, "file.yaml");
  change({ ...work.value, files: [...files, { name, text: "", role: "input" }] });
  goTo(name);
}

/** Adds the user's files. They do not join an example's, which would pass for theirs. */
export function addFiles(added: WorkFile[]): void {
  const before = work.value;
  const names = new Set(added.map((file) => file.name));
  const replaced = before.files.filter((file) => names.has(file.name) && !file.example && !isBlank(file));
  const news = [
    exampleNames(before) && `Only your files are read. Removed the example's ${exampleNames(before)}.`,
    replaced.length && `Replaced ${list(replaced.map((file) => file.name))}.`,
  ].filter(Boolean);
  const next = withFiles(leaveExample(before), added);
  if (news.length) changeWithUndo(before, next, news.join(" "));
  else change(next);
  activeName.value = added[0]?.name ?? "";
}

export function removeFile(name: string): void {
  const next = without(work.value, (file) => file.name === name);
  changeWithUndo(work.value, next, `Removed ${name}.`);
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
    if (!twin) change(shared);
    if (hadWork) notice.value = { text: "Opened the link. What you had before is under Your work." };
  } catch (error) {
    complain(error);
  }
}
