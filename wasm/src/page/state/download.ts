import { strToU8, zipSync, type Zippable } from "fflate";
import { OUTPUTS } from "../../api/lists.js";
import type { Flags, Output, OutputFile } from "../../api/types.js";
import type { PageJob } from "../core/job.js";
import {
  followUp,
  fromRunning,
  hasPlan,
  isChecked,
  SHOWN,
  toFinished,
  type Finished,
  type Preview,
} from "../core/preview.js";
import { planner } from "./question.js";

export function downloadJSON(name: string, { json }: Finished): void {
  save(name, json);
}

/** Writes an output of the plan on show. The result has whatever the writer had to say. */
export async function write(preview: Preview, output: Output, pin: Flags["pin"]): Promise<Finished> {
  const job = writingJob(preview, { output, pin: OUTPUTS[output].pin ? pin : undefined });
  return toFinished(job, await planner.run(job));
}

function writingJob(preview: Preview, flags: Flags): PageJob {
  // The user's own plan may lack machines and slots, which a replan that moves nothing fills in.
  if (isChecked(preview)) return fromRunning(preview, "solve", { ...flags, objective: ["moves"], maxMoves: 0 });
  // Only the user's own file says that something runs. Without one, the files deploy the plan from nothing.
  const { previous, plan } = preview.job.flags;
  const running = [previous, plan].find((name) => name && !Object.values(SHOWN).includes(name));
  const job = followUp(preview, "solve", { ...flags, previous: running, plan: undefined });
  return hasPlan(preview) ? { ...job, page: { ...job.page, found: preview.view.found } } : job;
}

export function downloadFiles(output: Output, files: OutputFile[]): void {
  const [first] = files;
  if (files.length > 1) save(`${output}.zip`, zip(files));
  else if (first) save(first.name, first.text);
}

function zip(files: OutputFile[]): Uint8Array<ArrayBuffer> {
  const UNIX = 3;
  const entries: Zippable = {};
  for (const { name, text, executable } of files) {
    entries[name] = [strToU8(text), { os: UNIX, attrs: (executable ? 0o100755 : 0o100644) * 0x10000 }];
  }
  return zipSync(entries);
}

function save(download: string, data: BlobPart): void {
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download }).click();
  // The browser reads the blob some time after the click.
  setTimeout(() => {
    URL.revokeObjectURL(href);
  }, 60_000);
}
