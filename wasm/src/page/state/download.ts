import { strToU8, zipSync, type Zippable } from "fflate";
import type { Result } from "../../api/result.js";
import type { Output, OutputFile } from "../../api/types.js";
import type { Job } from "../../worker/protocol.js";
import { hasPlan, withPlanAs, type Preview } from "../core/preview.js";
import { perform } from "./tasks.js";

export function downloadResult(preview: Preview): void {
  save(hasPlan(preview) ? "plan.json" : "report.json", preview.json);
}

/** Saves an output of the plan on show. The result has whatever the writer had to say. */
export async function downloadOutput(preview: Preview, output: Output): Promise<Result> {
  const reply = await perform("Writing", writingJob(preview, output));
  const result = JSON.parse(reply.json) as Result;
  const [first] = reply.files;
  if (result.status === "invalid") return result;
  if (!first) throw new Error("Nothing was written, since no plan that keeps the rules was found.");
  if (!Object.entries(result.units ?? {}).every(([name, { host }]) => host === preview.result.units?.[name]?.host)) {
    throw new Error("The search ended at another plan than the one shown. Remove the time limit, and let it finish.");
  }
  if (reply.files.length > 1) save(`${output}.zip`, zip(reply.files));
  else save(first.name, first.text);
  return result;
}

/** A job that comes to the same plan again. */
function writingJob(preview: Preview, output: Output): Job {
  const { job, result } = preview;
  if (!hasPlan(preview)) return { ...job, command: "solve", flags: { ...job.flags, output, pin: "none" } };
  if (output === "csv") {
    const { files, flags } = withPlanAs("plan", preview);
    return { command: "check", files, flags: { ...flags, output } };
  }
  // A proof ends the search at the same step again. The user's own previous plan shapes what is written, so it stays.
  if (result.status === "optimal" || (job.flags.previous && !job.flags.plan)) {
    return { ...job, command: "solve", flags: { ...job.flags, output } };
  }
  const { files, flags } = withPlanAs("previous", preview);
  return { command: "solve", files, flags: { ...flags, output, objective: ["moves"], maxMoves: 0 } };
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
