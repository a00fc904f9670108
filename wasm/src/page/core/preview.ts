import type { Result } from "../../api/result.js";
import type { Flags, Output, OutputFile } from "../../api/types.js";
import type { Command, Reply } from "../../worker/protocol.js";
import type { PageJob } from "./job.js";

/** What internal/view tells the page beside the result. It is no part of the public API. */
export interface View {
  files: { name: string; kind: string; read: boolean; placesUnits: boolean; listsHosts: boolean }[];
  outputs: Output[];
  /** What a drill can lose. */
  scopes: string[];
  hosts: Host[];
  /** A unit outside any container has its host to itself. */
  wholeHosts: boolean;
  applications: { name: string; at: string; needs: Amounts }[];
  /** Of the units that differ from their application. */
  needs: Record<string, Amounts>;
  /** Where units are now. */
  before?: Record<string, UnitPlace>;
  /** The applications that the dead hosts leave with no unit, and with too few. */
  outage?: string[];
  belowMinimum?: string[];
  rules: Rule[];
  /** Lists of unit names, which rules share. */
  groups: string[][];
  found?: unknown;
}

/** By resource. Sizes are in KiB. */
export type Amounts = Record<string, number>;

export interface UnitPlace {
  host?: string;
  machine?: string;
}

export interface Host {
  name: string;
  zone: string;
  state: "ready" | "cordoned" | "down";
  /** The inventory's word for a host that is unavailable without being dead. */
  elsewhere?: string;
  labels?: Record<string, string>;
  tags?: string[];
  total: Amounts;
  used?: Amounts;
}

export interface Rule {
  id: string;
  at: string;
  text: string;
  weight: number;
  groups: number[];
}

/** A finished job. */
export interface Finished {
  job: PageJob;
  json: string;
  result: Result;
  files: OutputFile[];
}

/** A finished job that can be drawn. Its one file is the plan as CSV. */
export interface Preview extends Finished {
  view: View;
}

export function toFinished(job: PageJob, { json, files }: Reply): Finished {
  return { job, json, files, result: JSON.parse(json) as Result };
}

export function toPreview(job: PageJob, reply: Reply): Preview {
  return { ...toFinished(job, reply), view: JSON.parse(reply.view) as View };
}

/** The job, asking also for what a preview holds. */
export function drawn(job: PageJob): PageJob {
  return { ...job, flags: { ...job.flags, output: "csv" }, page: { ...job.page, view: true } };
}

/** Whether units were put on hosts. */
export function hasPlan({ result, view }: Preview): boolean {
  return view.hosts.length > 0 && Object.keys(result.units ?? {}).length + (result.pending?.length ?? 0) > 0;
}

/** Whether the user's own plan was checked, and none searched for. */
export function isChecked({ job }: Finished): boolean {
  return job.command === "preview" && job.flags.plan !== undefined;
}

/** Another command on the same files. Only a plan can be partial, so no other answer is asked to be. */
export function followUp({ job }: Finished, command: Command, flags: Flags): PageJob {
  const partial = command === "solve" ? job.flags.partial : undefined;
  const reset = { output: undefined, unit: undefined, host: undefined, partial };
  return { ...job, command, flags: { ...job.flags, ...reset, ...flags }, page: { unlisted: job.page.unlisted } };
}

/** A question about the plan on show. The user's running state stays in the job, for the hosts and ids in it. */
export function about(preview: Preview, command: Command, flags: Flags): PageJob {
  const job = followUp(preview, command, { survive: undefined, ...flags });
  return isChecked(preview) ? job : withPlanAs("plan", preview, job);
}

/** A new search from where units are: in the user's own file, if there is one. */
export function fromRunning(preview: Preview, command: Command, flags: Flags): PageJob {
  const { plan, previous } = preview.job.flags;
  return followUp(preview, command, { plan: undefined, previous: isChecked(preview) ? plan : previous, ...flags });
}

/** A replan. With no file of the user's, the plan on show is taken to run. */
export function replan(preview: Preview, flags: Flags): PageJob {
  const job = fromRunning(preview, "solve", flags);
  if (job.flags.previous) return job;
  const others = job.flags.objective?.filter((objective) => objective !== "moves") ?? [];
  return withPlanAs("previous", preview, { ...job, flags: { ...job.flags, objective: ["moves", ...others] } });
}

/** The names under which a job gets a plan that the page made. */
export const SHOWN = { previous: ".shown-previous.json", plan: ".shown-plan.json" };

function withPlanAs(flag: keyof typeof SHOWN, { json }: Preview, job: PageJob): PageJob {
  const name = SHOWN[flag];
  return { ...job, files: { ...job.files, [name]: json }, flags: { ...job.flags, [flag]: name } };
}

/** The files that the answer takes no account of. Nothing is known of that where reading never began. */
export function leftOut({ job, view, result }: Preview): View["files"] {
  const { inputs = [], previous, plan } = job.flags;
  if (inputs.length > 0 && result.status === "invalid" && !view.files.some((file) => file.read)) return [];
  return view.files.filter(
    ({ name, read }) =>
      !read && ![previous, plan, job.catalogue].includes(name) && /\S/.test(job.files[name] as string),
  );
}
