import "go-wasm-exec";
import type { OutputFile, Progress } from "../api/types.js";
import type { FromWorker, Job, ToWorker } from "./protocol.js";

/** What main.go sets as the global `berth`. */
interface Bridge {
  run(request: string, files: [string, Uint8Array][], listener: Listener): void;
  stop(): void;
}

interface Listener {
  /** The module waits for `resume`, so that a message to stop can reach it. */
  progress(json: string, resume: () => void): void;
  done(json: string, files: string, view: string): void;
  refused(reason: string): void;
}

/** The globals of Go's wasm_exec.js, and ours. */
const globals = globalThis as unknown as {
  Go: new () => {
    importObject: WebAssembly.Imports;
    exit: () => void;
    run(instance: WebAssembly.Instance): Promise<void>;
  };
  fs: { writeSync(descriptor: number, bytes: Uint8Array): number };
  berth: Bridge;
};

/** Gives a worker its message handler. The module starts with the first job. */
export function serve(post: (message: FromWorker) => void): (message: ToWorker) => void {
  let bridge: Promise<Bridge> | undefined;
  return (message) => {
    if (message.kind === "run") bridge ??= start(message.module, post);
    bridge
      ?.then((started) => {
        if (message.kind === "run") run(started, message.job, post);
        else started.stop();
      })
      .catch((error: unknown) => {
        post({ kind: "died", reason: String(error) });
      });
  };
}

async function start(module: WebAssembly.Module, post: (message: FromWorker) => void): Promise<Bridge> {
  // The library never prints, so whatever is written is the runtime's last words.
  let lastWords = "";
  globals.fs.writeSync = (_, bytes) => {
    lastWords += new TextDecoder().decode(bytes);
    return bytes.length;
  };
  const go = new globals.Go();
  go.exit = () => {
    post({ kind: "died", reason: /^(?:fatal error|panic): (.*)/m.exec(lastWords)?.[1] ?? "it exited" });
  };
  void go.run(await WebAssembly.instantiate(module, go.importObject));
  return globals.berth;
}

function run(bridge: Bridge, { command, files, flags, page }: Job, post: (message: FromWorker) => void): void {
  const encoder = new TextEncoder();
  const entries = Object.entries(files).map(([name, data]): [string, Uint8Array] => [
    name,
    typeof data === "string" ? encoder.encode(data) : data,
  ]);
  bridge.run(JSON.stringify({ ...flags, command, page }), entries, {
    progress: (json, resume) => {
      post({ kind: "progress", progress: JSON.parse(json) as Progress });
      setTimeout(resume);
    },
    done: (json, written, view) => {
      post({ kind: "done", reply: { json, view, files: JSON.parse(written) as OutputFile[] } });
    },
    refused: (reason) => {
      post({ kind: "refused", reason });
    },
  });
}
