import { useSignal } from "@preact/signals";
import { OUTPUTS } from "../../api/lists.js";
import type { Result } from "../../api/result.js";
import type { Output } from "../../api/types.js";
import { hasPlan, type Preview } from "../core/preview.js";
import { downloadOutput, downloadResult } from "../state/download.js";
import { Diagnostics } from "./Findings.js";

export function Downloads({ preview }: { preview: Preview }) {
  const busy = useSignal<Output>();
  const remarks = useSignal<Result>();
  const problem = useSignal("");
  // An output that takes a pin can also be written with none, which needs no hosts.
  const outputs = hasPlan(preview)
    ? [...preview.view.outputs, "csv" as const]
    : preview.view.outputs.filter((output) => OUTPUTS[output].takesPin && preview.view.hosts.length === 0);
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
            title={OUTPUTS[output].title}
            description={busy.value === output ? "Writing…" : OUTPUTS[output].description}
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
