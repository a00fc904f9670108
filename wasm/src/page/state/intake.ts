import { baseName, isListed, type WorkFile } from "../core/work.js";
import { list } from "../core/words.js";
import { complain } from "./notice.js";
import { addFiles } from "./session.js";

const MAX_FILES = 500;
const MAX_BYTES = 64 << 20;

/** A file with its path, which starts with the folder that the user chose, if any. */
interface Found {
  path: string;
  file: File;
}

export function takePicked(files: File[]): void {
  take(files.map((file) => ({ path: file.webkitRelativePath || file.name, file }))).catch(complain);
}

export function takeDropped({ items }: DataTransfer): void {
  const found = [...items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return walk(entry);
    return file ? [{ path: file.name, file }] : [];
  });
  Promise.all(found)
    .then((lists) => take(lists.flat()))
    .catch(complain);
}

async function take(found: Found[]): Promise<void> {
  const wanted = found.filter(({ path }) => !path.includes("/") || belongsInFolder(path));
  if (wanted.length === 0) throw new Error("That folder holds no YAML, JSON, CSV or template files.");
  if (wanted.length > MAX_FILES || wanted.reduce((sum, { file }) => sum + file.size, 0) > MAX_BYTES) {
    throw new Error(`The page opens up to ${MAX_FILES} files or ${MAX_BYTES >> 20} MiB at once.`);
  }
  const depth = ({ path }: Found) => path.split("/").length;
  wanted.sort((a, b) => depth(a) - depth(b) || (a.path < b.path ? -1 : 1));
  const files = await Promise.all(
    wanted.map(async (item): Promise<WorkFile> => ({
      name: item.path,
      text: await readText(item.file),
      // As on the command line, a folder stands for the files directly in it.
      role: depth(item) > 2 ? "referenced" : depth(item) > 1 ? "folder" : "input",
    })),
  );
  const garbled = files.filter(({ text }) => text.includes("\uFFFD") || text.includes("\0"));
  const advice = `Save as UTF-8 text: ${list(garbled.map(({ name }) => name))}.`;
  // A folder may hold other tools' files, which are no reason to refuse the rest.
  if (garbled.length === files.length || garbled.some(({ role }) => role === "input")) {
    throw new Error(`Nothing was opened. ${advice}`);
  }
  addFiles(files.filter((file) => !garbled.includes(file)));
  if (garbled.length) complain(`Not everything was opened. ${advice}`);
}

function belongsInFolder(path: string): boolean {
  // Heat has files that end in .template and .env, and Compose one that is called .env.
  const isHidden = /\/\./.test(baseName(path) === ".env" ? path.slice(0, -".env".length) : path);
  return (isListed(path) || /\.(template|env)$/i.test(path)) && !isHidden;
}

/** FileReader honours a byte order mark, as File.text does not. */
function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => {
      resolve(reader.result as string);
    };
    reader.onerror = () => {
      reject(new Error(`${file.name} could not be read.`));
    };
    reader.readAsText(file);
  });
}

async function walk(entry: FileSystemEntry): Promise<Found[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => {
      (entry as FileSystemFileEntry).file(resolve, reject);
    });
    return [{ path: entry.fullPath.slice(1), file }];
  }
  if (entry.name.startsWith(".")) return [];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: Found[][] = [];
  for (;;) {
    const children = await new Promise<FileSystemEntry[]>((resolve, reject) => {
      reader.readEntries(resolve, reject);
    });
    if (children.length === 0) return found.flat();
    found.push(...(await Promise.all(children.map(walk))));
  }
}
