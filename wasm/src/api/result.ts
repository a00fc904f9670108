/** The short answer. `optimal` and `infeasible` are proven; `unknown` means that time ran out. */
export type Status = "optimal" | "feasible" | "valid" | "partial" | "infeasible" | "broken" | "invalid" | "unknown";

/** Something to minimise. */
export type Objective = "moves" | "penalty" | "hosts";

/** What `berth -o json` prints. Fields that do not apply are left out, and more may be added. */
export interface Result extends Explanation {
  version: 1;
  status: Status;
  cost?: Cost;
  /** A proven lower bound for each objective, and for the `waves`, the units `pending` and a purchase's `price`. */
  bound?: Partial<Record<Objective | "waves" | "pending" | "price", number>>;
  /** By name, such as `web/0`. Units have no host when there is no inventory. */
  units?: Record<string, { host?: string; zone?: string; machine?: string; slot?: number }>;
  /** The units that a `partial` plan leaves waiting. */
  pending?: string[];
  /** The minimums that a `partial` plan does not reach. */
  shortfalls?: { id: string; at?: string; text: string; placed: number; min: number }[];
  /** What else keeps units waiting, beside `conflict`. */
  other_conflicts?: Explanation[];
  applications?: Record<
    string,
    { hosts?: Record<string, string>; pending?: Record<string, number>; next?: number; global?: boolean }
  >;
  changes?: Change[];
  /** A safe order for the changes. The actions of one step can run at the same time. */
  steps?: Action[][];
  violations?: { id: string; at?: string; text: string; count: number; soft: boolean; units?: string[] }[];

  losses?: Loss[];
  /** Groups of hosts that can be restarted together. */
  waves?: string[][];
  /** Hosts that no wave can take. */
  blocked?: { host: string; id: string; text: string; at?: string }[];
  /** The unit that `explain` was asked about, where it is, and where it was `wanted`. */
  explain?: { unit: string; host?: string; wanted?: string };
  /** From `explain`: the other hosts, grouped where the answer is the same. */
  alternatives?: Alternative[];
  /** The most units that were found to fit, and the most that could. */
  fit?: { application: string; units: number; bound?: number };
  /** From `buy`: how many hosts of each type to add. */
  purchase?: Record<string, number>;
  /** The same as a bill, with the names that the plan gives the new hosts. */
  order?: { type: string; zone?: string; count: number; price: number; hosts: string[] }[];
  diagnostics?: { severity: "error" | "warning"; code: string; at?: string; text: string }[];
}

export interface Cost {
  moves?: number;
  penalty: number;
  hosts: number;
  /** Of a purchase. */
  price?: number;
}

/** One thing to do in a step. A `stop` is followed by a `start` in a later one. */
export interface Action {
  action: "add" | "move" | "remove" | "stop" | "start";
  unit: string;
  from?: string;
  to?: string;
  reason?: string;
  /** The platform's own name for the unit, such as a pod's. */
  alias?: string;
  /** The data that stays on the old host. */
  left_behind?: string;
  /** A running unit is down during the step. */
  interrupts?: boolean;
  /** A move through a host with room, which breaks a cycle. */
  detour?: boolean;
  /** A default minimum that no order of steps can keep. */
  below_minimum?: string;
}

/** A difference from the previous plan. */
export interface Change extends Action {
  action: "add" | "move" | "remove";
}

/** Why there is no plan. Here and elsewhere, `at` is `file:line:column`, less the parts not known. */
export interface Explanation {
  /** Rules that cannot hold together. `text` says in one what `rule` and `detail` say apart. */
  conflict?: { id: string; at?: string; text: string; rule?: string; detail?: string }[];
  /** The arithmetic that spans the members of the conflict. */
  summary?: string;
  /** Dropping any one member of the conflict was shown to leave a plan. */
  minimal?: boolean;
  /** Changes that were each tried, and each gave a plan. */
  remedies?: { text: string; at?: string }[];
}

/** What happens when one host, zone or rack fails. */
export interface Loss extends Explanation {
  lost: string;
  /** `degraded` keeps every minimum, but leaves units `pending`. */
  verdict: "survives" | "degraded" | "fails" | "unknown";
  units?: string[];
  /** Applications with no unit left. */
  outage?: string[];
  /** Applications with some units left, but fewer than their minimum. */
  no_quorum?: string[];
  restart: Status;
  moves?: number;
  pending?: string[];
  /** A swarm loses its managers' quorum, and restarts nothing. */
  no_managers?: boolean;
  /** Units whose data stays on the lost hosts. */
  left_behind?: string[];
}

/** What moving one unit, alone, to any of some hosts would do. */
export interface Alternative {
  hosts: string[];
  /** The ids of the rules that it would break. */
  blocked_by?: string[];
  /** The plan's cost afterwards, if it would break none. */
  cost?: Cost;
  /** Those rules in words or, with a `cost`, the preferences that it would break. */
  reasons?: { id: string; at?: string; text: string }[];
}
