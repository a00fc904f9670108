// Changes to a piece of work, each of which gives a new one.
import { blankWork, defaultSettings, folderOf, isBlank, type Settings, type Work, type WorkFile } from "./work.js";

/** Changes one file. A role that only one file can have is taken from the file that had it. */
export function withChanged(work: Work, name: string, changes: Partial<WorkFile>): Work {
  const files = work.files.map((file): WorkFile => {
    if (file.name !== name) return isSole(file.role) && file.role === changes.role ? setAside(file) : file;
    const changed = { ...file, ...changes };
    return changed.role === "folder" && !folderOf(changed.name) ? { ...changed, role: "input" } : changed;
  });
  return { ...work, files };
}

/** Adds files, each in place of any of its name. Blank tabs make way. */
export function withFiles(work: Work, added: WorkFile[]): Work {
  const byName = new Map(work.files.filter((file) => !isBlank(file)).map((file) => [file.name, file]));
  for (const file of added) {
    const { role, withHosts } = byName.get(file.name) ?? file;
    byName.set(file.name, { ...file, role, withHosts });
  }
  return { ...work, files: [...byName.values()] };
}

export function without(work: Work, isUnwanted: (file: WorkFile) => boolean): Work {
  const files = work.files.filter((file) => !isUnwanted(file));
  return { ...work, files: files.length ? files : blankWork().files };
}

/** Empties what is left of an example, and resets the options that still have its values. */
export function withoutExample(work: Work, given: Settings): Work {
  const own = Object.entries(work.settings).filter(([key, value]) => value !== given[key as keyof Settings]);
  return {
    files: work.files.map((file) => (file.example ? { name: file.name, text: "", role: "input" } : file)),
    settings: { ...defaultSettings, ...Object.fromEntries(own) },
  };
}

/** Takes back the change from `before` to `after`. What was typed since under a name that comes back is set aside. */
export function undone(now: Work, before: Work, after: Work): Work {
  const isPlaceholder = (file: WorkFile) => isBlank(file) && after.files.includes(file) && !before.files.includes(file);
  const files = now.files.filter((file) => !isPlaceholder(file));
  for (const [index, file] of before.files.entries()) {
    if (after.files.includes(file) || isBlank(file)) continue;
    const place = files.findIndex(({ name }) => name === file.name);
    const [usurper] = place < 0 ? [] : files.splice(place, 1);
    const isTaken = isSole(file.role) && files.some(({ role }) => role === file.role);
    files.splice(index, 0, isTaken ? setAside(file) : file);
    if (usurper && usurper.text !== after.files.find(({ name }) => name === file.name)?.text) {
      files.push({ ...setAside(usurper), name: freeName(files, file.name) });
    }
  }
  const settings = now.settings === after.settings ? before.settings : now.settings;
  return { files: files.length ? files : now.files, settings };
}

/** The name with the first number that makes it new: hosts-2.yaml. */
export function freeName(files: WorkFile[], like: string): string {
  for (let number = 2; ; number++) {
    const name = like.replace(/(\.[^./]*)?$/, `-${number}$1`);
    if (!files.some((file) => file.name === name)) return name;
  }
}

function isSole(role: WorkFile["role"]): boolean {
  return role === "previous" || role === "plan" || role === "catalogue";
}

function setAside(file: WorkFile): WorkFile {
  return { ...file, role: "referenced", withHosts: undefined };
}
