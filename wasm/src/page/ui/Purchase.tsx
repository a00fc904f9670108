import type { Result } from "../../api/result.js";
import { count } from "../core/words.js";
import { downloadJSON } from "../state/download.js";
import { purchase } from "../state/questions.js";
import { Conflict } from "./Findings.js";
import { Progress } from "./Progress.js";

/** The cheapest hosts to add, of those on offer. */
export function Purchase() {
  const answer = purchase.answer.value;
  return (
    <div class="card purchase">
      <div class="section-head">
        <h3>What to buy</h3>
        {answer?.result.order && (
          <button
            class="quiet more hint"
            onClick={() => {
              downloadJSON("purchase.json", answer);
            }}
          >
            Save it with its plan (JSON)
          </button>
        )}
      </div>
      <Progress of={purchase} />
      {answer && answer.result.status !== "invalid" && <Bill result={answer.result} />}
    </div>
  );
}

function Bill({ result }: { result: Result }) {
  const { status, order = [], cost, bound } = result;
  if (status === "unknown") return <p>The search ended before it could say.</p>;
  if (status === "infeasible") {
    return (
      <>
        <p>Nothing on offer gives a plan.</p>
        <Conflict result={result} />
      </>
    );
  }
  if (order.length === 0) return <p>Nothing: the hosts that you have will do.</p>;
  const hosts = order.reduce((sum, item) => sum + item.count, 0);
  const [price, least] = [cost?.price, bound?.price].map((sum = 0) => sum.toLocaleString("en"));
  return (
    <table>
      <caption>
        {count(hosts, "host")} for {price},{" "}
        {price === least ? "proven the cheapest" : `and no less than ${least ?? ""} will do`}
      </caption>
      <thead>
        <tr>
          {["Type", "Zone", "Hosts", "Price"].map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {order.map((item) => (
          <tr key={item.type}>
            <th scope="row">{item.type}</th>
            <td>{item.zone ?? "–"}</td>
            <td>{item.count.toLocaleString("en")}</td>
            <td>{item.price.toLocaleString("en")}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
