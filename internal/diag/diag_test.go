package diag_test

import (
	"fmt"
	"testing"

	"github.com/berth-planner/berth/internal/diag"
)

func TestNearest(t *testing.T) {
	valid := []string{"num_units", "to", "series"}
	for word, want := range map[string]string{"num_untis": "num_units", "SERIES": "series", "options": "", "x": ""} {
		if got := new(diag.List).Nearest(word, valid); got != want {
			t.Errorf("%s suggests %q, want %q", word, got, want)
		}
	}
}

func TestThousandsOfMistakesDoNotCompareEveryPair(t *testing.T) {
	names := make([]string, 10_000)
	for i := range names {
		names[i] = fmt.Sprint("app-", i)
	}
	var list diag.List
	suggested := 0
	for _, name := range names {
		if list.Nearest("x"+name, names) == name {
			suggested++
		}
	}
	if suggested < 10 || suggested > 100 || list.Nearest("untis", []string{"units"}) == "" {
		t.Errorf("%d names got a suggestion, or a key got none", suggested)
	}
}
