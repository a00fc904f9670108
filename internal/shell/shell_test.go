package shell_test

import (
	"os/exec"
	"testing"

	"github.com/berth-planner/berth/internal/shell"
)

var awkward = []string{"", "plain-1", "two words", "it's", `"$HOME"`, "$(echo x)", "`echo x`", "a\nb", `back\slash`, "*", "~", "#x", "a;b", "{a,b}", "ñandú"}

func run(t *testing.T, script string) string {
	t.Helper()
	sh, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("needs sh")
	}
	out, err := exec.CommandContext(t.Context(), sh, "-c", script).CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v: %s", script, err, out)
	}
	return string(out)
}

func TestQuotedTextReachesTheCommandWhole(t *testing.T) {
	for _, text := range awkward {
		if got := run(t, "printf '<%s>' "+shell.Quote(text)); got != "<"+text+">" {
			t.Errorf("%q arrived as %s", text, got)
		}
	}
}

func TestPlainWordsAreNotQuoted(t *testing.T) {
	if got := shell.Quote("4/lxd/2"); got != "4/lxd/2" {
		t.Errorf("got %s", got)
	}
}

func TestCommentRunsNothingAndHidesNothing(t *testing.T) {
	if got := run(t, shell.Comment("x\necho inside\r\necho inside \\")+"\necho after"); got != "after\n" {
		t.Errorf("got %q", got)
	}
}
