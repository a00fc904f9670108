/** The short answer. `optimal` and `infeasible` are proven; `unknown` means that time ran out. */
export type Status = "optimal" | "feasible" | "valid" | "infeasible" | "broken" | "invalid" | "unknown";

/** Something to minimise. */
export type Objective = "moves" | "penalty" | "hosts";

/** What `berth -o json` prints. Fields that do not apply are left out, and more may be added. */
export interface Result extends Explanation {
  version: 1;
  status: Status;
  cost?: { moves?: number; penalty: number; hosts: number };
  /** A proven lower bound for each objective. */
  bound?: Partial<Record<Objective, number>>;
  /** By name, such as `web/0`. Units have no host when there is no inventory. */
  units?: Record<string, { host?: string; zone?: string; machine?: string; slot?: number }>;
  applications?: Record<string, { hosts?: Record<string, string>; next?: number; global?: boolean }>;
  changes?: { action: "add" | "move" | "remove"; unit: string; from?: string; to?: string; reason?: string }[];
  violations?: { id: string; at?: string; text: string; count: number; soft: boolean; units?: string[] }[];
  /** The arithmetic that spans the members of the conflict. */
  summary?: string;
  losses?: Loss[];
  diagnostics?: { severity: "error" | "warning"; code: string; at?: string; text: string }[];
}

/** Why there is no plan. Here and elsewhere, `at` is `file:line:column`, less the parts not known. */
export interface Explanation {
  /** Rules that cannot hold together. `text` says in one what `rule` and `detail` say apart. */
  conflict?: { id: string; at?: string; text: string; rule?: string; detail?: string }[];
  /** Dropping any one member of the conflict was shown to leave a plan. */
  minimal?: boolean;
  /** Changes that were each tried, and each gave a plan. */
  remedies?: { text: string; at?: string }[];
}

/** What happens when one host, zone or rack fails. */
export interface Loss extends Explanation {
  lost: string;
  units?: string[];
  outage?: string[];
  no_quorum?: string[];
  restart: Status;
  moves?: number;
}
