import type { ToWorker } from "./protocol.js";
import { serve } from "./serve.js";

const handle = serve((message) => {
  postMessage(message);
});
addEventListener("message", (event: MessageEvent<ToWorker>) => {
  handle(event.data);
});
