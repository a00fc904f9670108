import type { Result } from "../../api/result.js";
import type { Output } from "../../api/types.js";
import type { Job, Reply } from "../../worker/protocol.js";

/** What internal/view tells the page beside the result. It is no part of the public API. */
export interface View {
  /** What each file was recognised as. */
  kinds: Record<string, string>;
  outputs: Output[];
  /** What a drill can lose. */
  scopes: string[];
  hosts: Host[];
  applications: { name: string; at: string; needs: string }[];
  rules: Rule[];
  /** Lists of unit names, which rules share. */
  groups: string[][];
}

export interface Host {
  name: string;
  zone: string;
  state: "ready" | "cordoned" | "down";
  labels?: Record<string, string>;
  tags?: string[];
  use: { resource: string; share: number; used: string; total: string }[];
}

export interface Rule {
  id: string;
  at: string;
  text: string;
  weight: number;
  groups: number[];
}

/** A finished job of the command `preview`. */
export interface Preview {
  job: Job;
  json: string;
  result: Result;
  view: View;
}

export function toPreview(job: Job, { json, view }: Reply): Preview {
  return { job, json, result: JSON.parse(json) as Result, view: JSON.parse(view) as View };
}

/** Whether units were put on hosts. */
export function hasPlan({ result, view }: Preview): boolean {
  return view.hosts.length > 0 && Object.keys(result.units ?? {}).length > 0;
}

const SHOWN_PLAN = "shown-plan.json";

/** The preview's job, with its plan in the place of a file. */
export function withPlanAs(flag: "previous" | "plan", { job, json }: Preview): Job {
  return {
    ...job,
    files: { ...job.files, [SHOWN_PLAN]: json },
    flags: { ...job.flags, previous: undefined, plan: undefined, [flag]: SHOWN_PLAN },
  };
}
