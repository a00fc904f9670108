//go:build js && wasm

// Command wasm is berth as a WebAssembly module. It sets the global `berth`,
// which src/worker/serve.ts calls.
package main

import (
	"context"
	"sync"
	"syscall/js"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/internal/clock"
	"github.com/berth-planner/berth/wasm/internal/bridge"
)

// pauseInterval is how long the solver works before the worker may read its messages.
const pauseInterval = 80 * time.Millisecond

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
	p := newPauser(listener)
	defer p.resume.Release()
	reply, err := bridge.Run(clock.WithPause(ctx, p.pause), request, files, p.note)
	if err != nil {
		listener.Call("refused", err.Error())
		return
	}
	listener.Call("done", reply.JSON, reply.Files, reply.View)
}

// pauser lets a message to stop arrive. Go never returns to JavaScript while a
// goroutine can run, so all that look at the clock wait here now and then.
type pauser struct {
	mu       sync.Mutex
	listener js.Value
	resume   js.Func
	resumed  chan struct{}
	last     time.Time
	progress berth.Progress
}

func newPauser(listener js.Value) *pauser {
	p := &pauser{listener: listener, resumed: make(chan struct{}, 1), last: time.Now()}
	p.resume = js.FuncOf(func(js.Value, []js.Value) any {
		p.resumed <- struct{}{}
		return nil
	})
	return p
}

func (p *pauser) note(progress berth.Progress) {
	p.mu.Lock()
	p.progress = progress
	p.mu.Unlock()
	p.pause()
}

func (p *pauser) pause() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.last) >= pauseInterval {
		p.listener.Call("progress", bridge.ProgressJSON(p.progress), p.resume)
		<-p.resumed
		p.last = time.Now()
	}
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
