import { useSignal } from "@preact/signals";
import { OUTPUTS, PINS } from "../../api/lists.js";
import type { Flags, Output } from "../../api/types.js";
import { namesOutput } from "../core/message.js";
import { hasPlan, isChecked, type Finished, type Preview } from "../core/preview.js";
import { count } from "../core/words.js";
import { downloadFiles, downloadJSON, write } from "../state/download.js";
import { pictured } from "../state/picture.js";
import { latest, takenOut, whatIf } from "../state/planning.js";
import { Diagnostics } from "./Findings.js";

const PIN_LABELS = {
  host: "each unit to its host",
  zone: "each unit to its zone",
  none: "nothing: only rewrite the files",
};

export function hasDownloads(preview: Preview): boolean {
  return preview.result.status !== "invalid" || outputsOf(preview).length > 0;
}

/** The platform's outputs that can be written from a preview. */
function outputsOf(preview: Preview): Output[] {
  const { view, result } = preview;
  if (result.status === "invalid") {
    // Some outputs mend the very mistakes that keep the files from being planned.
    return view.outputs.filter((output) => result.diagnostics?.some(({ text }) => namesOutput(text, output)));
  }
  if (obstacle(preview)) return [];
  // An output that takes a pin can also be written with none, which needs no hosts.
  return hasPlan(preview) ? view.outputs : view.outputs.filter((output) => OUTPUTS[output].pin);
}

/** Why nothing can be deployed from a preview. */
function obstacle(preview: Preview): string | undefined {
  const { result, view, job } = preview;
  if (result.status === "broken") {
    return isChecked(preview) ? "This plan breaks rules" : "There is no safe order for these changes";
  }
  if (isChecked(preview) && job.flags.previous) return "This plan is only checked, and is not where units are now";
  const lacksPlan = result.status !== "valid" && result.status !== "invalid" && !hasPlan(preview);
  return lacksPlan && view.hosts.length > 0 ? "There is no plan" : undefined;
}

export function Downloads() {
  const preview = latest.value?.result.status === "invalid" ? latest.value : pictured.value;
  if (takenOut.value.size > 0 && whatIf.isPending.value) return <p role="status">Waiting for the replan…</p>;
  return preview ? <Choices key={preview} preview={preview} /> : null;
}

function Choices({ preview }: { preview: Preview }) {
  const busy = useSignal<Output>();
  const written = useSignal<{ output: Output; answer: Finished; moved: number }>();
  const problem = useSignal("");
  const pin = useSignal<Flags["pin"]>();
  const [outputs, planned] = [outputsOf(preview), hasPlan(preview)];
  const pinned = outputs.find((output) => OUTPUTS[output].pin);
  const choose = async (output: Output) => {
    [busy.value, problem.value, written.value] = [output, "", undefined];
    try {
      const answer = await write(preview, output, pin.value ?? (planned ? undefined : "none"));
      const elsewhere = ([name, { host }]: [string, { host?: string }]) => host !== preview.result.units?.[name]?.host;
      const moved =
        planned && pin.value !== "none" ? Object.entries(answer.result.units ?? {}).filter(elsewhere).length : 0;
      written.value = { output, answer, moved };
      if (answer.files.length === 0) problem.value = "Nothing was written.";
      else if (moved === 0) downloadFiles(output, answer.files);
    } catch (error) {
      problem.value = (error as Error).message;
    }
    busy.value = undefined;
  };
  const { output, answer, moved } = written.value ?? {};
  return (
    <>
      {planned && preview !== latest.value && <p>These are for the plan in the picture, with what you tried there.</p>}
      {preview.view.outputs.length > 0 && obstacle(preview) && (
        <p>{obstacle(preview)}, so there is nothing to deploy.</p>
      )}
      <ul class="choices">
        {outputs.map((name) => (
          <Choice key={name} output={name} isBusy={busy.value === name} onClick={() => void choose(name)} />
        ))}
        {planned && (
          <Choice
            output="csv"
            onClick={() => {
              downloadFiles("csv", preview.files);
            }}
          />
        )}
        <li>
          <button
            class="choice"
            onClick={() => {
              downloadJSON(planned ? "plan.json" : "report.json", preview);
            }}
          >
            <strong>{planned ? "Plan (JSON)" : "Report (JSON)"}</strong>
            <span>The whole answer, as the command line gives it{planned && ". Keep it to replan from"}</span>
          </button>
        </li>
      </ul>
      {pinned && planned && (
        <label class="copy-row">
          Pin
          <select
            value={pin.value ?? OUTPUTS[pinned].pin}
            onChange={(event) => (pin.value = event.currentTarget.value as Flags["pin"])}
          >
            {PINS.map((name) => (
              <option key={name} value={name}>
                {PIN_LABELS[name]}
              </option>
            ))}
          </select>
        </label>
      )}
      {problem.value && <p role="alert">{problem.value}</p>}
      {output && answer?.files.length && moved ? (
        <div class="caution" role="alert">
          <p>These files cannot force the plan on show. They can force one with {count(moved, "unit")} elsewhere.</p>
          <button
            onClick={() => {
              downloadFiles(output, answer.files);
            }}
          >
            Download that
          </button>
        </div>
      ) : null}
      {answer && <Diagnostics result={answer.result} known={preview.result} />}
    </>
  );
}

function Choice({ output, isBusy, onClick }: { output: Output; isBusy?: boolean; onClick: () => void }) {
  return (
    <li>
      <button class="choice" onClick={onClick}>
        <strong>{OUTPUTS[output].title}</strong>
        <span>{isBusy ? "Writing…" : OUTPUTS[output].description}</span>
      </button>
    </li>
  );
}
