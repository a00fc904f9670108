package load

import (
	"maps"
	"slices"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/native"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/model"
)

func (l *loader) readSheets() (sheets [][]native.HostEntry) {
	for _, source := range platform.ByName(l.byFormat[sheetFormat]) {
		rows := l.readSheet(source, l.needed)
		sheets, l.incomplete = append(sheets, rows), l.incomplete || len(rows) == 0 && l.diags.HasErrors()
	}
	return sheets
}

func (l *loader) readSheet(source *platform.Source, needed []string) []native.HostEntry {
	if l.cells += native.CountCells(source); l.cells > limit.SheetCells {
		l.diags.Errorf(model.Position{File: source.Name}, limit.Code, "with this sheet there are more cells than the limit of %d; delete the columns that no rule uses", limit.SheetCells)
		return nil
	}
	return native.ReadSheet(source, needed, l.diags)
}

// neededColumns gives the resources that units need, if a sheet has a column for any but the usual three.
func (l *loader) neededColumns(problem *model.Problem) []string {
	if len(l.byFormat[sheetFormat]) == 0 {
		return nil
	}
	needed := neededResources(problem)
	if slices.ContainsFunc(l.byFormat[sheetFormat], func(source *platform.Source) bool { return native.HasColumn(source, needed) }) {
		return needed
	}
	return nil
}

func neededResources(problem *model.Problem) []string {
	needed := model.Resources{}
	for i := range problem.Applications {
		maps.Copy(needed, problem.Applications[i].Needs)
		for _, member := range problem.Applications[i].Members {
			maps.Copy(needed, member.Needs)
		}
	}
	return slices.Sorted(maps.Keys(needed))
}

func (l *loader) readCatalogue(problem *model.Problem) []native.HostEntry {
	if l.Catalogue == "" {
		return nil
	}
	f := l.files.get(l.Catalogue)
	switch l.markUsed(f); {
	case f.err != nil:
		l.unreadable(f)
	case f.format == sheetFormat:
		return l.readSheet(f.source, neededResources(problem))
	case f.source.Syntax != nil:
		l.diags.Add(*f.source.Syntax)
	case f.format == nativeFormat && !native.IsDeployment(f.source):
		return native.ReadCatalogue(f.source, l.diags)
	default:
		l.diags.Errorf(model.Position{File: f.source.Name, Line: 1}, "unrecognised", "a catalogue is a native file of only hosts, or a CSV sheet, with a cost for each type")
	}
	return nil
}
