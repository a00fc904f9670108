package report

import (
	"bufio"
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/berth-planner/berth/model"
)

type sarifTool struct {
	Driver sarifDriver `json:"driver"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version,omitempty"`
	Rules   []sarifRule `json:"rules"`
}

type sarifRule struct {
	ID               string       `json:"id"`
	ShortDescription sarifMessage `json:"shortDescription"`
}

type sarifResult struct {
	RuleID           string          `json:"ruleId"`
	Level            model.Severity  `json:"level"`
	Message          sarifMessage    `json:"message"`
	Locations        []sarifLocation `json:"locations"`
	RelatedLocations []sarifLocation `json:"relatedLocations,omitempty"`
}

type sarifMessage struct {
	Text string `json:"text"`
}

type sarifLocation struct {
	ID       int           `json:"id,omitempty"`
	Physical sarifPhysical `json:"physicalLocation"`
	Message  sarifMessage  `json:"message,omitzero"`
}

type sarifPhysical struct {
	Artifact struct {
		URI string `json:"uri"`
	} `json:"artifactLocation"`
	Region struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn,omitempty"`
	} `json:"region"`
}

// SARIF reads [text](target) in a message as a link unless the brackets are escaped.
var sarifLink = strings.NewReplacer("](", `\](`)

// writeSARIF puts a finding that has no place on the first input, since GitHub
// rejects a whole file for one result with no location.
func writeSARIF(out *bufio.Writer, list []finding, options Options) {
	w := newJSONWriter(out, false)
	run := func() {
		w.field("tool", sarifTool{sarifDriver{Name: "berth", Version: options.Version, Rules: sarifRules(list)}})
		w.field("columnKind", "unicodeCodePoints")
		w.key("results")
		w.nest("[]", func() {
			for i := range list {
				w.next()
				w.value(sarifResultOf(&list[i], cmp.Or(options.FirstInput, ".")))
			}
		})
	}
	w.nest("{}", func() {
		w.field("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
		w.field("version", "2.1.0")
		w.key("runs")
		w.nest("[]", func() {
			w.next()
			w.nest("{}", run)
		})
	})
	w.write("\n")
}

func sarifRules(list []finding) []sarifRule {
	rules := []sarifRule{}
	for _, item := range list {
		if !slices.ContainsFunc(rules, func(rule sarifRule) bool { return rule.ID == item.code }) {
			rules = append(rules, sarifRule{item.code, sarifMessage{strings.ReplaceAll(item.code, "-", " ")}})
		}
	}
	return rules
}

func sarifResultOf(item *finding, firstInput string) sarifResult {
	result := sarifResult{RuleID: item.code, Level: item.severity, Message: sarifMessage{sarifLink.Replace(item.text)}}
	result.Locations = []sarifLocation{{Physical: sarifPlace(cmp.Or(item.at, model.Position{File: firstInput}))}}
	for i, other := range item.related {
		if other.At.File != "" {
			location := sarifLocation{i + 1, sarifPlace(other.At), sarifMessage{sarifLink.Replace(other.Text)}}
			result.RelatedLocations = append(result.RelatedLocations, location)
		}
	}
	return result
}

func sarifPlace(at model.Position) sarifPhysical {
	address := url.URL{Path: path.Clean(at.File)}
	if path.IsAbs(at.File) {
		address.Scheme = "file"
	}
	var place sarifPhysical
	place.Artifact.URI = address.String()
	place.Region.StartLine, place.Region.StartColumn = max(at.Line, 1), at.Column
	return place
}
