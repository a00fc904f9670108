import { CircleCheck, CircleHelp, CircleX } from "lucide-preact";
import type { Loss } from "../../api/result.js";
import type { Host, Preview } from "../core/preview.js";
import { count, list, naturally } from "../core/words.js";
import { down, drilled, drillScope } from "../state/planning.js";
import { Diagnostics } from "./Findings.js";
import { useFirst } from "./parts.js";

export function Drill({ preview }: { preview: Preview }) {
  const scope = drillScope.value;
  return (
    <div class="card drill">
      <div class="section-head">
        <h3>Failure drill</h3>
        <p class="hint">Try losing each</p>
        <div class="switch" role="group" aria-label="Try losing each">
          {preview.view.scopes.map((name) => (
            <button
              key={name}
              aria-pressed={name === scope}
              onClick={() => (drillScope.value = name === scope ? undefined : name)}
            >
              {name}
            </button>
          ))}
        </div>
      </div>
      {scope && !drilled.value && <p class="muted">Drilling…</p>}
      {drilled.value?.status === "invalid" && <Diagnostics result={drilled.value} />}
      {scope && drilled.value?.losses && (
        <Losses scope={scope} losses={drilled.value.losses} hosts={preview.view.hosts} />
      )}
    </div>
  );
}

function Losses({ scope, losses, hosts }: { scope: string; losses: Loss[]; hosts: Host[] }) {
  const worstFirst = [...losses].sort((a, b) => Number(failsDrill(b)) - Number(failsDrill(a)) || naturally(a.lost, b.lost));
  const [shown, more] = useFirst(worstFirst, 12);
  const tryOut = (lost: string) => {
    const domain = (host: Host) => ({ ...host.labels, host: host.name, zone: host.zone })[scope] ?? "";
    down.value = new Set(hosts.filter((host) => domain(host) === lost).map((host) => host.name));
  };
  return (
    <>
      <table>
        <caption>
          Survives {(losses.length - losses.filter(failsDrill).length).toLocaleString("en")} of{" "}
          {count(losses.length, "loss", "losses")} unharmed
        </caption>
        <thead>
          <tr>
            {["Lost", "Outage", "No quorum", "Restarts"].map((heading) => (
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
              <Names names={loss.outage} />
              <Names names={loss.no_quorum} />
              <Restart status={loss.restart} />
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}

function failsDrill({ outage, no_quorum, restart }: Loss): boolean {
  return Boolean(outage?.length) || Boolean(no_quorum?.length) || !restarts(restart);
}

function restarts(status: Loss["restart"]): boolean {
  return status === "optimal" || status === "feasible";
}

function Names({ names }: { names?: string[] }) {
  return names?.length ? <td>{list(names)}</td> : <td class="muted">none</td>;
}

function Restart({ status }: { status: Loss["restart"] }) {
  const [Icon, tone, word] = restarts(status)
    ? [CircleCheck, "good", "yes"]
    : status === "infeasible"
      ? [CircleX, "bad", "no"]
      : [CircleHelp, "unsure", "not known"];
  return (
    <td class="restart">
      <Icon size={15} class={tone} /> {word}
    </td>
  );
}
