import { CircleCheck, CircleHelp, CircleX, Download, LoaderCircle } from "lucide-preact";
import { SettingError } from "../core/job.js";
import { verdictOf, type Verdict } from "../core/verdict.js";
import { latest, planning, whatIf, whatIsOut } from "../state/planning.js";
import { Downloads, hasDownloads } from "./Downloads.js";
import { lead } from "./Message.js";
import { DialogButton } from "./parts.js";
import { Retry, Running } from "./Progress.js";

const ICONS = { good: CircleCheck, bad: CircleX, unsure: CircleHelp, neutral: LoaderCircle };

export function Banner() {
  const { tone, headline, facts } = verdict();
  const Icon = ICONS[tone];
  const [task, failure] = [planning.task.value, planning.failure.value];
  return (
    <div class="banner" data-tone={tone} aria-busy={planning.isPending.value || whatIf.isPending.value}>
      <Icon size={26} class={tone} />
      <div class="verdict" role="status">
        <h2>{headline}</h2>
        <p>{facts.join(" · ")}</p>
      </div>
      {failure instanceof SettingError ? (
        <button
          onClick={() => {
            lead({ setting: failure.setting });
          }}
        >
          Go to it
        </button>
      ) : (
        failure && <Retry of={planning} />
      )}
      {latest.value && !failure && hasDownloads(latest.value) && (
        <DialogButton icon={Download} label="Download" title="Download" class={tone === "good" ? "primary" : ""}>
          {() => <Downloads />}
        </DialogButton>
      )}
      {task && <Running key={task} task={task} />}
    </div>
  );
}

function verdict(): Verdict {
  const failure = planning.failure.value;
  if (failure instanceof SettingError) {
    return { tone: "bad", headline: "An option needs mending", facts: [failure.message] };
  }
  if (failure) {
    const advice = "Your text is intact, and the planner starts afresh at the next try.";
    return { tone: "bad", headline: "The planner stopped", facts: [`${failure.message}. ${advice}`] };
  }
  const tried = whatIf.answer.value;
  if (tried && tried.result.status !== "invalid") {
    const { facts, ...rest } = verdictOf(tried);
    return { ...rest, facts: [whatIsOut.value, ...facts] };
  }
  if (latest.value) return verdictOf(latest.value);
  return { tone: "neutral", headline: "Planning…", facts: ["The planner runs here, in your browser"] };
}
