import { Lightbulb } from "lucide-preact";
import { DEPLOYMENTS, INVENTORIES } from "../../api/lists.js";
import { hasPlan } from "../core/preview.js";
import { isBlank } from "../core/work.js";
import { pictured, zones } from "../state/picture.js";
import { lastSound, latest, planning } from "../state/planning.js";
import { example, visit, work } from "../state/session.js";
import { Banner } from "./Banner.js";
import { Changes, Shortfall } from "./Changes.js";
import { Dock } from "./Dock.js";
import { Drill } from "./Drill.js";
import { Diagnostics, Violations } from "./Findings.js";
import { Legend } from "./Legend.js";
import { Picture } from "./Picture.js";
import { Purchase } from "./Purchase.js";
import { ExampleRemains, LeftOut } from "./Sources.js";
import { Waves } from "./Waves.js";

export function Answer() {
  if (work.value.files.every(isBlank)) return <Welcome />;
  const [sound, shown] = [lastSound.value, pictured.value];
  const stale = planning.failure.value !== undefined || latest.value !== sound;
  return (
    <section class="answer" aria-label="Answer" key={visit.value}>
      <div class="pinned">
        <Banner />
      </div>
      {example.value && (
        <p class="blurb">
          <Lightbulb size={16} /> {example.value.blurb}
        </p>
      )}
      <ExampleRemains />
      {latest.value?.job.flags.inputs?.length ? <Diagnostics result={latest.value.result} /> : null}
      {latest.value && <LeftOut preview={latest.value} />}
      {sound && shown && (
        <div class="sound" inert={stale}>
          {sound.job.catalogue && <Purchase />}
          <Shortfall preview={sound} />
          <Violations result={sound.result} />
          {/* What a click on the picture brings goes below it, so that the picture stays under the pointer. */}
          <Changes preview={sound} />
          <Legend />
          {zones.value.length > 0 && <Picture />}
          {shown !== sound && <Changes preview={shown} />}
          {shown !== sound && <Violations result={shown.result} />}
          {hasPlan(sound) && !sound.result.pending && (
            <>
              <Drill preview={sound} />
              <Waves />
            </>
          )}
        </div>
      )}
      {sound && !stale && <Dock />}
    </section>
  );
}

function Welcome() {
  return (
    <section class="answer welcome" aria-label="Answer">
      <h2>Will it fit, and where does it go?</h2>
      <ol>
        <li>
          <strong>Paste or drop a deployment.</strong> That is {DEPLOYMENTS.join(", ")} or a berth file. It is checked
          as you type.
        </li>
        <li>
          <strong>Add your hosts</strong> in another tab: a spreadsheet as CSV, or what your platform prints (
          {INVENTORIES.join(", ")}).
        </li>
        <li>
          <strong>See the plan</strong>, or the few lines that clash and what would mend them.
        </li>
      </ol>
      <p class="muted">The whole planner runs in this tab. Nothing is uploaded.</p>
    </section>
  );
}
