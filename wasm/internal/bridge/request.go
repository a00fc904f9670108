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
}

// longestMs, about 30 years, keeps a timeout from overflowing.
const longestMs = 1e12

func parse(text string, files []File) (berth.Request, error) {
	var f flags
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&f); err != nil {
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return berth.Request{}, fmt.Errorf("the option %s cannot take this %s", mistyped.Field, mistyped.Value)
		}
		return berth.Request{}, errors.New(strings.Replace(err.Error(), "json: unknown field", "there is no option", 1))
	}
	if f.Output != "" && findOutput(f.Output) == nil {
		return berth.Request{}, fmt.Errorf("there is no output %q", f.Output)
	}
	if f.Inputs == nil {
		for _, file := range files {
			if file.Name != f.Previous && file.Name != f.Plan && !strings.HasPrefix(path.Base(file.Name), ".") {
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
	}, nil
}
