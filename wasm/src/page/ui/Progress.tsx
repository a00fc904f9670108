import { useSignal } from "@preact/signals";
import { RotateCw, Square } from "lucide-preact";
import { useEffect } from "preact/hooks";
import type { Progress as News } from "../../api/types.js";
import type { Finished } from "../core/preview.js";
import { count } from "../core/words.js";
import type { Question, Task } from "../state/question.js";
import { Mistakes } from "./Findings.js";

/** Runs that end sooner show no progress, which would only flicker. */
const PATIENCE_MS = 500;

/** How a question is getting on, or why it has no answer. */
export function Progress({ of }: { of: Question<Finished> }) {
  const [task, failure, answer] = [of.task.value, of.failure.value, of.answer.value];
  if (task) return <Running key={task} task={task} />;
  if (answer?.result.status === "invalid") return <Mistakes result={answer.result} />;
  if (!failure) return null;
  return (
    <div class="running" role="alert">
      <p>{failure.message}.</p>
      <Retry of={of} />
    </div>
  );
}

export function Retry({ of }: { of: Question<unknown> }) {
  return (
    <button onClick={of.retry}>
      <RotateCw size={16} /> Try again
    </button>
  );
}

export function Running({ task }: { task: Task }) {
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

function progressLines({ best, losses, units, price }: News = {}): string[] {
  if (units !== undefined) return [`${count(units, "unit")} so far`];
  if (price !== undefined) return [`lowest price so far: ${price.toLocaleString("en")}`];
  if (losses) return [`${losses.done.toLocaleString("en")} of ${count(losses.total, "loss", "losses")} tried`];
  if (!best) return [];
  return [`best plan so far: ${best.moves ? `${count(best.moves, "move")}, ` : ""}penalty ${best.penalty}`];
}
