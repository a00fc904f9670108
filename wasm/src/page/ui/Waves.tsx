import type { Result } from "../../api/result.js";
import { count, list, naturally } from "../core/words.js";
import { step } from "../state/picture.js";
import { isSelected, selection, wantsWaves, waves } from "../state/questions.js";
import { Findings } from "./Findings.js";
import { reveal } from "./focus.js";
import { useFirst } from "./parts.js";
import { Progress } from "./Progress.js";

export function goToWave(index: number | undefined): void {
  step.value = undefined;
  selection.value = index === undefined ? undefined : { kind: "wave", name: String(index) };
  if (index !== undefined) reveal('.host[data-lit="true"], .zones');
}

export function Waves() {
  const result = waves.answer.value?.result;
  return (
    <div class="card steps waves">
      <div class="section-head">
        <h3>Restart waves</h3>
        <p class="hint">Patch every host, and keep every application up</p>
        <button
          aria-expanded={wantsWaves.value}
          onClick={() => {
            wantsWaves.value = !wantsWaves.value;
          }}
        >
          {wantsWaves.value ? "Hide waves" : "Show waves"}
        </button>
      </div>
      <Progress of={waves} />
      {result && result.status !== "invalid" && <Groups result={result} />}
    </div>
  );
}

function Groups({ result }: { result: Result }) {
  const { waves: groups = [], blocked = [], bound } = result;
  const [shown, more] = useFirst(groups, 12);
  if (groups.length + blocked.length === 0) return <p>No waves were found.</p>;
  return (
    <>
      <p>
        {count(groups.length, "wave")}, {bound?.waves === groups.length ? "proven the fewest" : "not proven the fewest"}
      </p>
      <ol>
        {shown.map((hosts, index) => (
          <li key={index}>
            <button
              aria-pressed={isSelected("wave", String(index))}
              onClick={() => {
                goToWave(isSelected("wave", String(index)) ? undefined : index);
              }}
            >
              Wave {index + 1}
            </button>
            <p class="actions">{list(hosts.toSorted(naturally), 8)}</p>
          </li>
        ))}
      </ol>
      {more}
      {blocked.length > 0 && <h4>{count(blocked.length, "host")} cannot be restarted as things stand</h4>}
      <Findings findings={blocked.map(({ host, text, at }) => ({ text: host, detail: text, at }))} />
    </>
  );
}
