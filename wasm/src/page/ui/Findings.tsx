import { ChevronRight, CircleX, Scale, TriangleAlert, Wrench, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Explanation, Result } from "../../api/result.js";
import { count } from "../core/words.js";
import { Message } from "./Message.js";
import { LineLink, useFirst } from "./parts.js";

interface Finding {
  at?: string;
  text: string;
  detail?: string;
}

/** A result's mistakes and warnings, less the warnings that a `known` one has shown already. */
export function Diagnostics({ result, known }: { result: Result; known?: Result }) {
  const shown = new Set(known?.diagnostics?.map(({ text }) => text));
  const warnings = result.diagnostics?.filter(({ severity, text }) => severity === "warning" && !shown.has(text)) ?? [];
  // Where the answer is no, a warning may be the cause.
  const few = result.status === "infeasible" || result.status === "broken" ? 8 : 4;
  return (
    <>
      <Mistakes result={result} />
      <Fold icon={TriangleAlert} tone="unsure" noun="warning" findings={warnings} open={warnings.length < few} />
    </>
  );
}

export function Mistakes({ result }: { result: Result }) {
  const errors = result.diagnostics?.filter(({ severity }) => severity === "error") ?? [];
  return <Fold icon={CircleX} tone="bad" noun="mistake" findings={errors} open />;
}

export function Violations({ result }: { result: Result }) {
  const violations = result.violations ?? [];
  const [hard, soft] = [violations.filter((found) => !found.soft), violations.filter((found) => found.soft)];
  return (
    <>
      <Fold icon={CircleX} tone="bad" noun="broken rule" findings={hard} open />
      <Fold icon={CircleX} tone="bad" noun="missed minimum" findings={result.shortfalls ?? []} open />
      <Fold icon={Scale} tone="unsure" noun="unmet preference" findings={soft} open={soft.length < 4} />
    </>
  );
}

interface ConflictProps {
  result: Explanation;
  /** When they clash, if not in the plan on show. */
  when?: string;
  /** What a remedy gives. */
  gain?: string;
}

/** The rules that clash, if any do. */
export function Conflict({ result, when, gain = "gives a plan" }: ConflictProps) {
  const { conflict = [], summary, remedies = [] } = result;
  if (conflict.length + remedies.length === 0 && !summary) return null;
  const members = conflict.map((member) => ({ ...member, text: member.rule ?? member.text }));
  const title =
    members.length === 1
      ? "This rule cannot hold"
      : `These ${members.length} rules cannot ${members.length === 2 ? "both" : "all"} hold`;
  return (
    <div class="card conflict">
      {members.length > 0 && <h3>{when ? `${title} ${when}` : title}</h3>}
      <Findings findings={members} />
      {summary && (
        <p class="summary">
          <Message text={summary} />.
        </p>
      )}
      {result.minimal && members.length > 1 && (
        <p class="muted">Drop any one of these rules, and the others can hold.</p>
      )}
      {remedies.length > 0 && (
        <div class="remedies">
          <h3>
            <Wrench size={15} class="good" /> {remedies.length === 1 ? "This" : "Any one of these"} {gain}
          </h3>
          <Findings findings={remedies} />
        </div>
      )}
    </div>
  );
}

function Fold(props: { icon: LucideIcon; tone: string; noun: string; findings: Finding[]; open: boolean }) {
  if (props.findings.length === 0) return null;
  return (
    <details class="card" open={props.open}>
      <summary>
        <props.icon size={16} class={props.tone} />
        <strong>{count(props.findings.length, props.noun)}</strong>
        <ChevronRight size={16} class="chevron" />
      </summary>
      <Findings findings={props.findings} />
    </details>
  );
}

export function Findings({ findings }: { findings: Finding[] }): ComponentChildren {
  const [shown, more] = useFirst(findings, 12);
  return (
    <>
      <ul class="findings">
        {shown.map(({ at, text, detail }, i) => (
          <li key={i}>
            <p>
              <Message text={text} at={at} />
              {detail && (
                <span class="muted">
                  <Message text={detail} />
                </span>
              )}
            </p>
            <LineLink at={at} />
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
