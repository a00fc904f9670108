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
	sheets := l.byFormat[sheetFormat]
	if l.sheetCatalogue != nil {
		sheets = append(slices.Clip(sheets), l.sheetCatalogue)
	}
	if len(sheets) == 0 {
		return nil
	}
	needed := neededResources(problem)
	if slices.ContainsFunc(sheets, func(source *platform.Source) bool { return native.HasColumn(source, needed) }) {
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
