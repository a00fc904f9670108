import { ChevronRight, CircleX, Scale, TriangleAlert, Wrench, type LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Result } from "../../api/result.js";
import { count } from "../core/words.js";
import { pictured } from "../state/picture.js";
import { LineLink, useFirst } from "./parts.js";

interface Finding {
  at?: string;
  text: string;
  detail?: string;
}

export function Diagnostics({ result }: { result: Result }) {
  const of = (severity: string) => result.diagnostics?.filter((found) => found.severity === severity) ?? [];
  return (
    <>
      <Fold icon={CircleX} tone="bad" noun="mistake" findings={of("error")} open />
      <Fold
        icon={TriangleAlert}
        tone="unsure"
        noun="warning"
        findings={of("warning")}
        open={of("warning").length < 4}
      />
    </>
  );
}

export function Violations() {
  const violations = pictured.value?.result.violations ?? [];
  const [hard, soft] = [violations.filter((found) => !found.soft), violations.filter((found) => found.soft)];
  return (
    <>
      <Fold icon={CircleX} tone="bad" noun="broken rule" findings={hard} open />
      <Fold icon={Scale} tone="unsure" noun="unmet preference" findings={soft} open={soft.length < 4} />
    </>
  );
}

export function Conflict({ result }: { result: Result }) {
  const { conflict = [], summary, remedies = [] } = result;
  const members = conflict.map((member) => ({ ...member, text: member.rule ?? member.text }));
  const title =
    members.length === 1
      ? "This rule cannot hold"
      : `These ${members.length} rules cannot ${members.length === 2 ? "both" : "all"} hold`;
  return (
    <div class="card conflict">
      {members.length > 0 && <h3>{title}</h3>}
      <Findings findings={members} />
      {summary && <p class="summary">{summary}.</p>}
      {result.minimal && members.length > 1 && (
        <p class="muted">Drop any one of these rules, and the others can hold.</p>
      )}
      {remedies.length > 0 && (
        <div class="remedies">
          <h3>
            <Wrench size={15} class="good" /> {remedies.length === 1 ? "This" : "Any one of these"} gives a plan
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

function Findings({ findings }: { findings: Finding[] }): ComponentChildren {
  const [shown, more] = useFirst(findings, 12);
  return (
    <>
      <ul class="findings">
        {shown.map(({ at, text, detail }, i) => (
          <li key={i}>
            <p>
              {text}
              {detail && <span class="muted">{detail}</span>}
            </p>
            <LineLink at={at} />
          </li>
        ))}
      </ul>
      {more}
    </>
  );
}
