package native

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/berth-planner/berth/internal/native/schema"
)

func TestSchemaListsEveryKey(t *testing.T) {
	type object struct {
		Properties map[string]any
		Defs       map[string]object `json:"$defs"`
	}
	var file object
	if err := json.Unmarshal(schema.Input, &file); err != nil {
		t.Fatal(err)
	}
	file.Defs["file"] = file
	for name, keys := range map[string][]string{"file": fileKeys, "host": hostKeys, "application": applicationKeys, "rule": ruleKeys} {
		if got := slices.Sorted(maps.Keys(file.Defs[name].Properties)); !slices.Equal(got, slices.Sorted(slices.Values(keys))) {
			t.Errorf("for a %s the schema has %v and the reader %v", name, got, keys)
		}
	}
}
