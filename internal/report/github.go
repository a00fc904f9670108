package report

import (
	"bufio"
	"fmt"
	"path"
	"strings"
)

// A workflow command's message and properties have escapes of their own.
var (
	githubMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	githubProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

func writeGitHub(out *bufio.Writer, list []finding) {
	for _, item := range list {
		properties := ""
		if item.at.File != "" {
			properties = "file=" + githubProperty.Replace(Printable(path.Clean(item.at.File))) + ","
			if item.at.Line > 0 {
				properties += fmt.Sprintf("line=%d,", item.at.Line)
			}
			if item.at.Column > 0 {
				properties += fmt.Sprintf("col=%d,", item.at.Column)
			}
		}
		lines := strings.Split(item.text, "\n")
		for i := range lines {
			lines[i] = Printable(lines[i])
		}
		_, _ = fmt.Fprintf(out, "::%s %stitle=berth %s::%s\n", item.severity, properties,
			githubProperty.Replace(item.code), githubMessage.Replace(strings.Join(lines, "\n")))
	}
}
