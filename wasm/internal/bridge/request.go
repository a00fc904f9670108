package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path"
	"strings"
	"time"

	"github.com/berth-planner/berth"
	"github.com/berth-planner/berth/model"
)

// flags matches Flags in src/api/types.ts, with the command added.
type flags struct {
	Command      berth.Command      `json:"command"`
	Inputs       []string           `json:"inputs"`
	Output       string             `json:"output"`
	Previous     string             `json:"previous"`
	Plan         string             `json:"plan"`
	Lose         string             `json:"lose"`
	Objective    []model.Objective  `json:"objective"`
	TimeoutMs    float64            `json:"timeoutMs"`
	Engine       string             `json:"engine"`
	Seed         uint64             `json:"seed"`
	Down         []string           `json:"down"`
	Retire       []string           `json:"retire"`
	MaxMoves     *int               `json:"maxMoves"`
	Overcommit   map[string]float64 `json:"overcommit"`
	Set          map[string]string  `json:"set"`
	Stacks       []string           `json:"stacks"`
	StackPerHost bool               `json:"stackPerHost"`
	Pin          string             `json:"pin"`
	Deployment   string             `json:"deployment"`
	Strict       bool               `json:"strict"`
	Allow        []string           `json:"allow"`
	Dialect      string             `json:"dialect"`
	Drain        []string           `json:"drain"`
	Survive      string             `json:"survive"`
	Hosts        []string           `json:"hosts"`
	MaxDown      int                `json:"maxDown"`
	Partial      bool               `json:"partial"`
	Unit         string             `json:"unit"`
	Host         string             `json:"host"`
	App          string             `json:"app"`
	From         string             `json:"from"`

	Page pageFlags `json:"page"`
}

// pageFlags matches PageFlags in src/worker/protocol.ts.
type pageFlags struct {
	Unlisted []string    `json:"unlisted"`
	View     bool        `json:"view"`
	Found    *model.Plan `json:"found"`
}

// longestMs, about 30 years, keeps a timeout from overflowing.
const longestMs = 1e12

func parse(text string, files []File) (berth.Request, pageFlags, error) {
	var f flags
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&f); err != nil {
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return berth.Request{}, f.Page, fmt.Errorf("the option %s cannot take this %s", mistyped.Field, mistyped.Value)
		}
		return berth.Request{}, f.Page, errors.New(strings.Replace(err.Error(), "json: unknown field", "there is no option", 1))
	}
	if f.Output != "" && findOutput(f.Output) == nil {
		return berth.Request{}, f.Page, fmt.Errorf("there is no output %q", f.Output)
	}
	if f.Inputs == nil {
		for _, file := range files {
			if file.Name != f.Previous && file.Name != f.Plan && file.Name != f.From && !strings.HasPrefix(path.Base(file.Name), ".") {
				f.Inputs = append(f.Inputs, file.Name)
			}
		}
	}
	return berth.Request{
		Command: f.Command, Inputs: f.Inputs, Output: f.Output, Strict: f.Strict,
		Objectives: f.Objective, Engine: f.Engine, Seed: f.Seed,
		Timeout:  time.Duration(math.Ceil(max(min(f.TimeoutMs, longestMs), -1) * float64(time.Millisecond))),
		Previous: f.Previous, Plan: f.Plan, Lose: f.Lose, Down: f.Down, Retire: f.Retire, MaxMoves: f.MaxMoves,
		Overcommit: f.Overcommit, Set: f.Set, Stacks: f.Stacks, StackPerHost: f.StackPerHost, Pin: f.Pin, Deployment: f.Deployment,
		Allow: f.Allow, Dialect: f.Dialect, Drain: f.Drain, Survive: f.Survive, Hosts: f.Hosts, MaxDown: f.MaxDown,
		Partial: f.Partial, Unit: f.Unit, Host: f.Host, App: f.App, From: f.From, Found: f.Page.Found,
	}, f.Page, nil
}
