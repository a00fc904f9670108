// Package bridge answers JavaScript's requests with the library. It knows
// nothing of WebAssembly, so that it can be tested anywhere.
package bridge

import (
	"context"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
	"github.com/berth-planner/berth/wasm/internal/view"
)

// preview is the page's own command: it checks, solves or validates, as the files allow.
const preview berth.Command = "preview"

// Reply holds three JSON texts.
type Reply struct {
	JSON  string // what the command line prints
	Files string // the output that was asked for
	View  string // for the page's picture, if it asked
}

// Run answers a request, which is JSON. It fails only if that has the wrong shape.
func Run(ctx context.Context, text string, files []File, progress func(berth.Progress)) (Reply, error) {
	request, page, err := parse(text, files)
	if err != nil {
		return Reply{}, err
	}
	request.Progress = progress

	run := berth.Run
	if request.Command == preview {
		run = runPreview
	}
	result := run(ctx, newFolder(files, page.Unlisted), request)
	reply := Reply{JSON: written(result, "json"), Files: toJSON(outputFiles(result, findOutput(request.Output)))}
	if page.View {
		reply.View = toJSON(viewOf(result, files))
	}
	return reply, nil
}

func viewOf(result *berth.Result, files []File) view.View {
	picture := view.Of(result.Problem, result.Plan)
	for _, file := range files {
		picture.AddFile(file.Name, file.Data, result)
	}
	if len(picture.Outputs) > 0 && result.Plan != nil {
		picture.Found = json.RawMessage(toJSON(result.Plan))
	}
	return picture
}

func runPreview(ctx context.Context, files fs.FS, request berth.Request) *berth.Result {
	if request.Command = berth.Solve; request.Plan != "" {
		request.Command = berth.Check
		return berth.Run(ctx, files, request)
	}
	result := berth.Run(ctx, files, request)
	if slices.ContainsFunc(result.Diagnostics, func(d model.Diagnostic) bool { return d.Code == "no-hosts" || d.Code == "no-deployment" }) {
		request.Command, request.Partial = berth.Validate, false
		return berth.Run(ctx, files, request)
	}
	return result
}

// ProgressJSON matches Progress in src/api/types.ts.
func ProgressJSON(progress berth.Progress) string {
	fields := map[string]any{}
	if cost := progress.Cost; cost != nil {
		fields["best"] = map[model.Objective]int64{model.Moves: cost.Moves, model.Penalty: cost.Penalty, model.Hosts: cost.Hosts}
	}
	if progress.Fit != nil {
		fields["units"] = progress.Fit.Units
	}
	if progress.Purchase != nil {
		fields["price"] = progress.Purchase.Price
	}
	if progress.Total > 0 {
		fields["losses"] = map[string]int{"done": progress.Done, "total": progress.Total}
	}
	return toJSON(fields)
}

func written(result *berth.Result, format string) string {
	var text strings.Builder
	_ = result.Write(&text, berth.Style{Format: format}) // a Builder takes every write
	return text.String()
}

func toJSON(plainData any) string {
	data, _ := json.Marshal(plainData)
	return string(data)
}
