package platform_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/berth-planner/berth/internal/platform"
)

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, clean := range []string{"# hosts\n機器: é\n", "{\n\t\"機器\": \"é\"\n}\n"} {
		windows := strings.ReplaceAll(clean, "\n", "\r\n")
		for _, saved := range []string{
			"\ufeff" + clean, windows, strings.TrimSpace(clean),
			utf16(unicode.LittleEndian, unicode.UseBOM, windows), utf16(unicode.BigEndian, unicode.UseBOM, clean),
		} {
			source := platform.NewSource("f", []byte(saved))
			if value := source.Root().Get("機器"); value.Text() != "é" || value.Pos().Line != 2 {
				t.Errorf("%q gives %q at %s, and %v", saved, value.Text(), value.Pos(), source.Syntax)
			}
		}
	}
}

func TestMessagesNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb: caf\xe9\n": "f:2 encoding",
		utf16(unicode.LittleEndian, unicode.IgnoreBOM, "a: 1\n"):         "f:1 encoding",
		"hosts:\n  a:\n\tzone: z\n":                                      "f:3 syntax this line is indented with a tab",
		"berth:\u00a01\n\n\nhosts: {}\n":                                 "f:1 syntax this line has a no-break space",
		"berth:\u00a01\nhosts: {}\n":                                     "f:1 syntax this line has a no-break space",
		"```json\n{}\n```\n":                                             "f:1 syntax this line is a Markdown fence",
		"WARNING: old client\n[{\"a\": 1}]\n":                            "f:1 stray-text",
		"[{\"a\": 1}]\nWARNING: old client\n":                            "f:2 stray-text",
		"+----+------+\n| ID | Name |\n+----+------+\n":                  "f:1 table",
		"Model  Controller  Version\nprod   maas        3.6\n\nApp: 1\n": "f:1 table",
	} {
		source := platform.NewSource("f", []byte(text))
		cause := source.Syntax
		if cause == nil {
			cause = platform.DiagnoseClientOutput("f", source.Text)
		}
		if cause == nil || !strings.HasPrefix(fmt.Sprint(cause.At, " ", cause.Code, " ", cause.Text), want) {
			t.Errorf("%q gives %v, want %s", text, cause, want)
		}
	}
}
