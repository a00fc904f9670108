package native

import (
	"encoding/csv"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

// A sheet is a spreadsheet of hosts, saved as CSV.

// header is the row that names a sheet's columns.
type header struct {
	cells     []string
	line      int
	separator rune
}

func newCSVReader(text string, separator rune) *csv.Reader {
	if head := text[:min(len(text), 4096)]; !strings.Contains(head, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // as Excel for the Mac ends lines
	}
	rows := csv.NewReader(strings.NewReader(text))
	rows.Comma, rows.FieldsPerRecord, rows.TrimLeadingSpace = separator, -1, separator != '\t'
	return rows
}

// findHeader tries each separator on the first rows, and takes the row with a
// column of names that has the most columns that berth knows.
func findHeader(text string) (best header) {
	const mostRows, mostBytes = 30, 64 << 10
	bestScore := [2]int{}
	for _, separator := range ",;\t|" {
		rows := newCSVReader(text[:min(len(text), mostBytes)], separator)
		for range mostRows {
			cells, err := rows.Read()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil || nameColumn(cells) < 0 {
				continue
			}
			score := [2]int{}
			for _, cell := range cells {
				if parseHeading(cell).field != "" {
					score[0]++
				}
				score[1] += min(len(cell), 1)
			}
			if slices.Compare(score[:], bestScore[:]) > 0 {
				line, _ := rows.FieldPos(0)
				best, bestScore = header{cells, line, separator}, score
			}
		}
	}
	return best
}

// IsSheet reports whether a file is CSV: by its extension, or else by a header
// with a column of names. A plan from -o csv is not.
func IsSheet(source *platform.Source) bool {
	isNamedCSV := strings.EqualFold(path.Ext(source.Name), ".csv")
	if root := source.Root(); (root.IsMap() || root.IsList()) && !isNamedCSV || strings.TrimSpace(source.Text) == "" || IsPlanSheet(source) {
		return false
	}
	return isNamedCSV || len(findHeader(source.Text).cells) > 1
}

// IsPlanSheet reports whether a file is what -o csv writes.
func IsPlanSheet(source *platform.Source) bool {
	return strings.HasPrefix(source.Text, "unit,application,host,")
}

// IsDoubtfulSheet reports whether a sheet may list other things than hosts.
func IsDoubtfulSheet(source *platform.Source) bool {
	return !slices.ContainsFunc(findHeader(source.Text).cells, func(cell string) bool {
		heading := parseHeading(cell)
		return slices.Contains([]string{"hostname", "zone", "arch", "cpu", "memory", "disk"}, heading.field) || heading.label == "rack"
	})
}

// HasColumn reports whether a sheet has a column for a resource other than cpu, memory and disk.
func HasColumn(source *platform.Source, resources []string) bool {
	byHeading := headingsOf(resources)
	return slices.ContainsFunc(findHeader(source.Text).cells, func(cell string) bool {
		heading := parseHeading(cell)
		return heading.field == "" && byHeading[heading.name] != ""
	})
}

// CountCells counts a sheet's cells that are not empty, without reading it. A separator in quotes counts too.
func CountCells(source *platform.Source) (cells int) {
	separator := findHeader(source.Text).separator
	for range strings.FieldsFuncSeq(source.Text, func(r rune) bool { return r == separator || r == '\n' || r == '\r' }) {
		cells++
	}
	return cells
}

// ReadSheet gives a host for each row. The columns of the resources that units
// need are amounts, as are those of cpu, memory and disk.
func ReadSheet(source *platform.Source, needed []string, diags *diag.List) (entries []HostEntry) {
	top := findHeader(source.Text)
	if top.cells == nil {
		diags.Errorf(model.Position{File: source.Name, Line: 1}, "bad-sheet", "this sheet has no column of hosts' names; head one with name, host or hostname")
		return nil
	}
	s := &sheet{header: top, file: source.Name, diags: diags, rows: newCSVReader(source.Text, top.separator),
		sharedLabels: map[string]map[string]string{}, sharedResources: map[string]model.Resources{}}
	if s.rows.ReuseRecord = true; !s.readColumns(needed) {
		return nil
	}
	said := len(diags.Items)
	for len(entries) <= limit.Hosts {
		cells, err := s.rows.Read()
		if broken, ok := errors.AsType[*csv.ParseError](err); ok && broken.StartLine > top.line {
			diags.Errorf(model.Position{File: s.file, Line: broken.StartLine}, "bad-sheet",
				`this row has a stray or unclosed quote; put the whole cell in quotes, and write "" for each quote inside it`)
		} else if errors.Is(err, io.EOF) {
			break
		} else if err == nil && s.at(0).Line > top.line && s.isHost(cells) {
			entries = append(entries, s.host(cells))
		}
	}
	if len(entries) == 0 && !slices.ContainsFunc(diags.Items[said:], func(d model.Diagnostic) bool { return d.Severity == model.Error }) {
		diags.Warnf(model.Position{File: s.file, Line: top.line}, "empty-file", "this sheet has no host below its header")
	}
	return entries
}

// sheet is the state of reading one.
type sheet struct {
	header
	file    string
	diags   *diag.List
	rows    *csv.Reader
	columns []column
	names   int // the column
	// Equal hosts share their maps, found by their cells.
	sharedLabels    map[string]map[string]string
	sharedResources map[string]model.Resources
}

// at is the place of a cell of the row that was read last.
func (s *sheet) at(cell int) model.Position {
	line, column := s.rows.FieldPos(cell)
	return model.Position{File: s.file, Line: line, Column: column}
}

// isHost trims a row's cells, and tells a host from a blank, a note, a total and a repeated header.
func (s *sheet) isHost(cells []string) bool {
	filled, last := 0, -1
	for i := range cells {
		if cells[i] = plainCell(cells[i]); strings.Trim(cells[i], "-–—") == "" {
			cells[i] = ""
		} else {
			filled, last = filled+1, i
		}
	}
	name := ""
	if s.names < len(cells) {
		name = cells[s.names]
	}
	switch {
	case filled == 0 || s.isComment(cells[0]) || strings.EqualFold(name, plainCell(s.cells[s.names])) && s.repeatsHeader(cells):
	case filled == 1 && s.isNote(cells[last], last == s.names), isTotal(cells[0]) || isTotal(name):
		s.diags.Warnf(s.at(0), "not-a-host", "this row seems to be a note or a total, so it is left out; start it with # to say so, or fill in the host's other cells")
	case last >= len(s.cells):
		s.diags.Errorf(s.at(last), "bad-sheet", "this row has more cells than the header; put quotes around a cell that holds %q", s.separator)
	case name == "" || isUnknown(name):
		s.diags.Errorf(s.at(0), "bad-sheet", "this row has no name in the column %s; name the host, or delete the row", s.columns[s.names].title)
	case strings.ContainsFunc(name, unicode.IsControl):
		s.diags.Errorf(s.at(s.names), "bad-value", "in the column %s, %q has a line break or another control character; give each host a row", s.columns[s.names].title, name)
	default:
		return true
	}
	return false
}

// isComment takes a row's first cell. An asset's number may start with # too, as does a formula's error.
func (s *sheet) isComment(first string) bool {
	rest, ok := strings.CutPrefix(first, "#")
	isNumber := rest != "" && '0' <= rest[0] && rest[0] <= '9'
	return ok && !isUnknown(first) && (s.names == 0 || !isNumber && s.cells[0] != "#")
}

var formulaError = regexp.MustCompile(`^#(?:N/A|[A-Z/0]+[!?])$`)

// isUnknown reports whether a cell only says that its value is missing. That must not pass for a rack's name.
func isUnknown(cell string) bool {
	return strings.EqualFold(cell, "n/a") || cell == "?" || strings.HasPrefix(cell, "#") && formulaError.MatchString(cell)
}

// isNote tells a remark or a subheading, alone in its row, from a host of which only the name is known.
func (s *sheet) isNote(cell string, isName bool) bool {
	return len(s.columns) > 1 && strings.Contains(cell, " ") ||
		isName && slices.ContainsFunc(s.columns, func(c column) bool { return c.resource != "" }) ||
		!strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func (s *sheet) repeatsHeader(cells []string) bool {
	return slices.EqualFunc(cells, s.cells, func(cell, heading string) bool { return strings.EqualFold(cell, plainCell(heading)) })
}

func isTotal(cell string) bool {
	return slices.Contains([]string{"total", "totals", "subtotal", "grand total", "sum"}, strings.ToLower(strings.TrimSuffix(cell, ":")))
}

// plainCell takes off spaces, and the ="…" that keeps a spreadsheet from reading text as a number.
func plainCell(cell string) string {
	cell = strings.TrimSpace(cell)
	if inner, ok := strings.CutPrefix(cell, `="`); ok && strings.HasSuffix(inner, `"`) {
		return strings.TrimSuffix(inner, `"`)
	}
	return cell
}

func (s *sheet) host(cells []string) HostEntry {
	entry := HostEntry{Host: model.Host{Name: cells[s.names], Cost: 1, At: s.at(s.names)}}
	var labels, resources strings.Builder
	for i, cell := range cells[:min(len(cells), len(s.columns))] {
		if cell != "" {
			s.set(&entry, i, cell)
		}
		if s.columns[i].resource != "" {
			resources.WriteString(cell + "\x00") // which no text has
		} else if s.columns[i].field == "" {
			labels.WriteString(cell + "\x00")
		}
	}
	entry.Labels, entry.Resources = share(s.sharedLabels, labels.String(), entry.Labels), share(s.sharedResources, resources.String(), entry.Resources)
	return entry
}

func share[M any](known map[string]M, key string, value M) M {
	if earlier, ok := known[key]; ok {
		return earlier
	}
	known[key] = value
	return value
}
