import type { FromWorker, Platform } from "./protocol.js";

/** Web Workers, each started by `create`. */
export function browserPlatform(create: () => Worker): Platform {
  let compiled: WebAssembly.Module | undefined;
  return {
    async compile() {
      if (compiled) return compiled;
      const response = await fetch(new URL("./berth.wasm", import.meta.url));
      if (!response.ok) throw new Error(`${response.url} gave HTTP ${response.status}`);
      // Unlike compileStreaming, this works whatever type the server gives the file.
      return (compiled = await WebAssembly.compile(await response.arrayBuffer()));
    },
    spawn(listen) {
      const worker = create();
      worker.onmessage = (event: MessageEvent<FromWorker>) => {
        listen(event.data);
      };
      worker.onerror = (event) => {
        event.preventDefault();
        listen({ kind: "died", reason: event.message || "its worker did not start" });
      };
      return {
        post: (message) => {
          worker.postMessage(message);
        },
        terminate: () => {
          worker.terminate();
        },
      };
    },
  };
}

export const platform = browserPlatform(() => new Worker(new URL("./worker.js", import.meta.url), { type: "module" }));
