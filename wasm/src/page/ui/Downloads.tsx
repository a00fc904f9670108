import { useSignal } from "@preact/signals";
import type { Result } from "../../api/result.js";
import type { Output } from "../../api/types.js";
import { hasPlan, type Preview } from "../core/preview.js";
import { downloadOutput, downloadResult } from "../state/download.js";
import { Diagnostics } from "./Findings.js";

const OUTPUTS: Record<Output, [title: string, description: string]> = {
  juju: ["Juju bundle", "For stock Juju: every machine declared, and a plain placement for every unit"],
  "juju-script": ["Juju script", "Adds exactly these hosts, and deploys the bundle on them"],
  terraform: ["Terraform", "The machines, applications and integrations, for Juju's provider"],
  compose: ["Pinned Compose files", "Your files, tied to this plan, and a script that labels the hosts"],
  heat: ["Heat templates", "Your templates, repaired where Heat would refuse them, and pinned to any hosts planned"],
  csv: ["Table (CSV)", "A row for each unit, with its host, zone and machine"],
};

export function Downloads({ preview }: { preview: Preview }) {
  const busy = useSignal<Output>();
  const remarks = useSignal<Result>();
  const problem = useSignal("");
  const outputs = hasPlan(preview)
    ? [...preview.view.outputs, "csv" as const]
    : preview.view.outputs.filter((output) => output === "heat" && preview.view.hosts.length === 0);
  const choose = async (output: Output) => {
    busy.value = output;
    problem.value = "";
    try {
      remarks.value = await downloadOutput(preview, output);
    } catch (error) {
      problem.value = (error as Error).message;
    }
    busy.value = undefined;
  };
  return (
    <>
      <ul class="choices">
        {outputs.map((output) => (
          <Choice
            key={output}
            title={OUTPUTS[output][0]}
            description={busy.value === output ? "Writing…" : OUTPUTS[output][1]}
            onClick={() => void choose(output)}
          />
        ))}
        <Choice
          title={hasPlan(preview) ? "Plan (JSON)" : "Report (JSON)"}
          description={`What berth -o json prints${hasPlan(preview) ? ". Keep it to replan from" : ""}`}
          onClick={() => {
            downloadResult(preview);
          }}
        />
      </ul>
      {remarks.value && <Diagnostics result={remarks.value} />}
      {problem.value && <p role="alert">{problem.value}</p>}
    </>
  );
}

function Choice({ title, description, onClick }: { title: string; description: string; onClick: () => void }) {
  return (
    <li>
      <button class="choice" onClick={onClick}>
        <strong>{title}</strong>
        <span>{description}</span>
      </button>
    </li>
  );
}
