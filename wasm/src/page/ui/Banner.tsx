import { useSignal } from "@preact/signals";
import { CircleCheck, CircleHelp, CircleX, Download, LoaderCircle, RotateCw, Square } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Progress } from "../../api/types.js";
import { SettingError } from "../core/job.js";
import { verdictOf, type Verdict } from "../core/verdict.js";
import { count } from "../core/words.js";
import { attempts, current, failure, latest } from "../state/planning.js";
import { tasks, type Task } from "../state/tasks.js";
import { Downloads } from "./Downloads.js";
import { DialogButton } from "./parts.js";

const ICONS = { good: CircleCheck, bad: CircleX, unsure: CircleHelp, neutral: LoaderCircle };
/** Runs that end sooner show no progress, which would only flicker. */
const PATIENCE_MS = 500;

export function Banner() {
  const { tone, headline, facts } = verdict();
  const Icon = ICONS[tone];
  const shown = latest.value;
  const [task] = tasks.value;
  const broke = failure.value !== undefined && !(failure.value instanceof SettingError);
  return (
    <div class="banner" data-tone={tone} aria-busy={!failure.value && (!current.value || task !== undefined)}>
      <Icon size={26} class={tone} />
      <div class="verdict" role="status">
        <h2>{headline}</h2>
        <p>{facts.join(" · ")}</p>
      </div>
      {broke && (
        <button onClick={() => attempts.value++}>
          <RotateCw size={16} /> Try again
        </button>
      )}
      {shown && !failure.value && shown.result.status !== "invalid" && (
        <DialogButton icon={Download} label="Download" title="Download" class={tone === "good" ? "primary" : ""}>
          {() => <Downloads preview={shown} />}
        </DialogButton>
      )}
      {task && <Running key={task} task={task} />}
    </div>
  );
}

function verdict(): Verdict {
  if (failure.value instanceof SettingError) {
    return { tone: "bad", headline: "An option needs mending", facts: [failure.value.message] };
  }
  if (failure.value) {
    const advice = "Your text is intact, and the planner starts afresh at the next try.";
    return { tone: "bad", headline: "The planner stopped", facts: [`${failure.value.message}. ${advice}`] };
  }
  if (latest.value) return verdictOf(latest.value);
  return { tone: "neutral", headline: "Planning…", facts: ["The planner runs here, in your browser"] };
}

function Running({ task }: { task: Task }) {
  const elapsed = useSignal(0);
  const stopping = useSignal(false);
  useEffect(() => {
    const timer = setInterval(() => (elapsed.value = Date.now() - task.started), PATIENCE_MS / 2);
    return () => {
      clearInterval(timer);
    };
  }, []);
  if (elapsed.value < PATIENCE_MS) return null;
  const stop = () => {
    stopping.value = true;
    task.stop.abort();
  };
  return (
    <div class="running">
      <div class="sweep" role="progressbar" aria-label={task.label} />
      <p>{[task.label, `${Math.floor(elapsed.value / 1000)} s`, ...progressLines(task.progress.value)].join(" · ")}</p>
      <button disabled={stopping.value} onClick={stop}>
        <Square size={12} fill="currentColor" /> {stopping.value ? "Stopping…" : "Stop"}
      </button>
    </div>
  );
}

function progressLines({ best, losses }: Progress = {}): string[] {
  if (losses) return [`${losses.done.toLocaleString("en")} of ${count(losses.total, "loss", "losses")} tried`];
  if (!best) return [];
  return [`best plan so far: ${best.moves ? `${count(best.moves, "move")}, ` : ""}penalty ${best.penalty}`];
}
