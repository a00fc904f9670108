import { CircleAlert, CircleCheck, CircleHelp, CircleX } from "lucide-preact";
import type { Loss } from "../../api/result.js";
import type { Host, Preview } from "../core/preview.js";
import { count, list, naturally } from "../core/words.js";
import { takeOut } from "../state/planning.js";
import { drill, drillScope } from "../state/questions.js";
import { reveal } from "./focus.js";
import { Switch, useFirst } from "./parts.js";
import { Progress } from "./Progress.js";

/** The worst first. */
const VERDICTS = {
  fails: { Icon: CircleX, tone: "bad", word: "fails" },
  degraded: { Icon: CircleAlert, tone: "unsure", word: "degraded" },
  survives: { Icon: CircleCheck, tone: "good", word: "survives" },
  unknown: { Icon: CircleHelp, tone: "muted", word: "not known" },
};

export function Drill({ preview }: { preview: Preview }) {
  const scope = drillScope.value;
  const result = drill.answer.value?.result;
  return (
    <div class="card drill">
      <div class="section-head">
        <h3>Failure drill</h3>
        <p class="hint">Try losing each</p>
        <Switch
          label="Try losing each"
          choices={preview.view.scopes.map((name) => [name, name])}
          chosen={scope}
          choose={(name) => (drillScope.value = name === scope ? undefined : name)}
        />
      </div>
      <Progress of={drill} />
      {result && result.status !== "invalid" && !result.losses && <p>No loss was tried.</p>}
      {scope && result?.losses && <Losses scope={scope} losses={result.losses} hosts={preview.view.hosts} />}
    </div>
  );
}

function Losses({ scope, losses, hosts }: { scope: string; losses: Loss[]; hosts: Host[] }) {
  const rank = ({ verdict }: Loss) => Object.keys(VERDICTS).indexOf(verdict);
  const [shown, more] = useFirst(
    losses.toSorted((a, b) => rank(a) - rank(b) || naturally(a.lost, b.lost)),
    12,
  );
  const tally = (verdict: Loss["verdict"]) => losses.filter((loss) => loss.verdict === verdict).length;
  const others = [
    tally("degraded") && `${tally("degraded")} degraded`,
    tally("fails") && count(tally("fails"), "fails", "fail"),
    tally("unknown") && `${count(tally("unknown"), "more was", "more were")} not settled in time`,
  ].filter(Boolean);
  const tryOut = (lost: string) => {
    const domain = (host: Host) => ({ ...host.labels, host: host.name, zone: host.zone })[scope] ?? "";
    takeOut(hosts.filter((host) => host.state !== "down" && domain(host) === lost).map((host) => host.name));
    reveal('.host[data-state="down"], .zones');
  };
  const survived = `Survives ${tally("survives").toLocaleString("en")} of ${count(losses.length - tally("unknown"), "loss", "losses")}`;
  return (
    <>
      <table>
        <caption>{[survived, ...others].join(" · ")}</caption>
        <thead>
          <tr>
            {["Lost", "Units", "Moves", "Verdict"].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((loss) => (
            <tr key={loss.lost}>
              <th scope="row">
                <button
                  class="line-link"
                  title="Take it down in the picture"
                  onClick={() => {
                    tryOut(loss.lost);
                  }}
                >
                  {loss.lost || `no ${scope}`}
                </button>
              </th>
              <td title={list(loss.units ?? [], 30)}>{(loss.units?.length ?? 0).toLocaleString("en")}</td>
              <td>{loss.moves?.toLocaleString("en") ?? "–"}</td>
              <Verdict loss={loss} />
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

function Verdict({ loss }: { loss: Loss }) {
  const { Icon, tone, word } = VERDICTS[loss.verdict];
  const reasons = [
    loss.outage && `nothing is left of ${list(loss.outage)}`,
    loss.no_quorum && `too few are left of ${list(loss.no_quorum)}`,
    loss.no_managers && "the swarm's managers lose their quorum",
    loss.left_behind && `the data of ${list(loss.left_behind, 4)} is lost with it`,
    loss.pending ? `${list(loss.pending, 4)} must wait` : loss.restart === "infeasible" && "not everything can restart",
  ].filter(Boolean);
  return (
    <td class="loss">
      <Icon size={15} class={tone} /> <strong>{word}</strong>
      {reasons.length > 0 && <span class="muted">: {reasons.join("; ")}</span>}
    </td>
  );
}
