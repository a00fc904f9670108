import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import type { Platform } from "./protocol.js";

export const platform: Platform = {
  async compile() {
    return WebAssembly.compile(await readFile(new URL("./berth.wasm", import.meta.url)));
  },
  spawn(listen) {
    // The caller's own flags, such as --input-type, may not suit a worker.
    const worker = new Worker(new URL("./worker.node.js", import.meta.url), { execArgv: [] });
    worker.on("message", listen);
    worker.on("error", (error) => {
      listen({ kind: "died", reason: error.message });
    });
    return {
      post: (message) => {
        worker.postMessage(message);
      },
      terminate: () => void worker.terminate(),
      setBusy: (busy) => {
        if (busy) worker.ref();
        else worker.unref();
      },
    };
  },
};
