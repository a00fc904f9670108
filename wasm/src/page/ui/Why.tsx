import { Undo2, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Alternative } from "../../api/result.js";
import { applicationOf } from "../core/layout.js";
import { count, list } from "../core/words.js";
import { standing } from "../state/planning.js";
import { chosenHost, howMany, selection, whatItTakes, why } from "../state/questions.js";
import { Conflict, Findings } from "./Findings.js";
import { IconButton } from "./parts.js";
import { Progress } from "./Progress.js";
import { Replanned } from "./WhatIf.js";

/** What keeps a unit from the other hosts or, once one is chosen, what it would take to go there. */
export function Why({ unit }: { unit: string }) {
  const host = chosenHost.value;
  const tried = whatItTakes.answer.value;
  if (host !== undefined) {
    const back = (
      <button onClick={() => (selection.value = { kind: "unit", name: unit })}>
        <Undo2 size={16} /> Put it back
      </button>
    );
    return (
      <Panel title={`With ${unit} on ${host}`} extra={back}>
        <Progress of={whatItTakes} />
        {tried && tried.result.status !== "invalid" && <Replanned preview={tried} />}
      </Panel>
    );
  }
  const groups = why.answer.value?.result.alternatives ?? [];
  return (
    <Panel title={`Why is ${unit} on ${standing.value?.result.units?.[unit]?.host ?? ""}?`}>
      <Progress of={why} />
      {groups.length > 0 && <p class="muted">If it alone moved. Choose a host to see what it would take.</p>}
      {why.answer.value && groups.length === 0 && <p>There is no other host.</p>}
      <Findings
        findings={groups.map((group) => ({
          ...answerOf(group),
          text: `${list(group.hosts, 4)}: ${answerOf(group).text}`,
        }))}
      />
    </Panel>
  );
}

/** What moving the chosen unit to some hosts would do, and the line of the first rule against it. */
export function answerOf({ cost, reasons = [] }: Alternative): { text: string; at?: string } {
  const more = cost && cost.penalty - (standing.value?.result.cost?.penalty ?? 0);
  const price = more ? `allowed, with a penalty ${Math.abs(more)} ${more > 0 ? "higher" : "lower"}` : "just as good";
  const against = more === undefined || more > 0 ? reasons : [];
  const text = [cost && price, against.map((reason) => reason.text).join("; ")].filter(Boolean).join(": ");
  return { text, at: against.find((reason) => reason.at)?.at };
}

export function HowMany({ application }: { application: string }) {
  const result = howMany.answer.value?.result;
  const now = Object.keys(standing.value?.result.units ?? {}).filter((unit) => applicationOf(unit) === application);
  const { units = 0, bound } = result?.fit ?? {};
  const proof = bound === units ? "That is proven the most." : `More may fit${bound ? `, up to ${bound}` : ""}.`;
  return (
    <Panel
      title={result?.fit ? `${count(units, "unit")} of ${application} would fit` : `How many of ${application} fit?`}
    >
      <Progress of={howMany} />
      {result?.fit && (
        <p>
          It has {now.length.toLocaleString("en")} now. {proof}
        </p>
      )}
      {result?.status === "unknown" && <p>The search ended before it could say.</p>}
      {result?.status === "infeasible" && <p>There is no plan for the rest, however few it has.</p>}
      {result && (
        <Conflict result={result} {...(result.fit && { when: "with one more", gain: "makes room for more" })} />
      )}
    </Panel>
  );
}

function Panel({ title, extra, children }: { title: string; extra?: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="panel why">
      <div class="panel-head">
        <h3 aria-live="polite">{title}</h3>
        {extra}
        <IconButton icon={X} label="Close this answer" onClick={() => (selection.value = undefined)} />
      </div>
      {children}
    </div>
  );
}
