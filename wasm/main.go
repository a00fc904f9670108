//go:build js && wasm

// Command wasm is berth as a WebAssembly module. It sets the global `berth`,
// which src/worker/serve.ts calls.
package main

import (
	"context"
	"syscall/js"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/wasm/internal/bridge"
)

// yieldInterval is how long the solver works before the worker may read its messages.
const yieldInterval = 80 * time.Millisecond

func main() {
	stop := func() {}
	js.Global().Set("berth", map[string]any{
		"run": js.FuncOf(func(_ js.Value, args []js.Value) any {
			ctx, cancel := context.WithCancel(context.Background())
			stop = cancel
			go func() {
				defer cancel()
				run(ctx, args[0].String(), filesOf(args[1]), args[2])
			}()
			return nil
		}),
		"stop": js.FuncOf(func(js.Value, []js.Value) any {
			stop()
			return nil
		}),
	})
	select {}
}

func run(ctx context.Context, request string, files []bridge.File, listener js.Value) {
	resumed := make(chan struct{}, 1)
	resume := js.FuncOf(func(js.Value, []js.Value) any {
		resumed <- struct{}{}
		return nil
	})
	defer resume.Release()

	// Go never returns to JavaScript while a goroutine can run, so this one waits now and then.
	lastYield := time.Now()
	reply, err := bridge.Run(ctx, request, files, func(progress berth.Progress) {
		if time.Since(lastYield) >= yieldInterval {
			listener.Call("progress", bridge.ProgressJSON(progress), resume)
			<-resumed
			lastYield = time.Now()
		}
	})
	if err != nil {
		listener.Call("refused", err.Error())
		return
	}
	listener.Call("done", reply.JSON, reply.Files, reply.View)
}

// filesOf copies a list of [name, Uint8Array].
func filesOf(entries js.Value) []bridge.File {
	files := make([]bridge.File, entries.Length())
	for i := range files {
		name, data := entries.Index(i).Index(0), entries.Index(i).Index(1)
		files[i] = bridge.File{Name: name.String(), Data: make([]byte, data.Length())}
		js.CopyBytesToGo(files[i].Data, data)
	}
	return files
}
