package main

import (
	"go/ast"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// TestPromisesAreKept holds the flags and the exported Go names to the list of
// those that were released. A line may be added to it, with -update, but never
// changed or removed.
func TestPromisesAreKept(t *testing.T) {
	const path = repository + "/testdata/v1/promises.txt"
	recorded, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	offered := promises(t)
	for line := range strings.Lines(string(recorded)) {
		if !offered[line] {
			t.Errorf("this was promised, and is gone: %s", line)
		}
		delete(offered, line)
	}
	added := slices.Sorted(maps.Keys(offered))
	if len(added) > 0 && !*update {
		t.Errorf("these would be promised for ever; hide them, or record them with -update:\n%s", strings.Join(added, ""))
	} else if len(added) > 0 {
		all := slices.Sorted(strings.Lines(string(recorded) + strings.Join(added, "")))
		if err := os.WriteFile(path, []byte(strings.Join(all, "")), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func promises(t *testing.T) map[string]bool {
	lines := map[string]bool{}
	for _, command := range newRoot(&invocation{}).Commands() {
		if !command.Hidden {
			lines["$ berth "+command.Name()+"\n"] = true
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			lines[strings.TrimSuffix("$ berth "+command.Name()+" --"+flag.Name+" -"+flag.Shorthand, " -")+"\n"] = true
		})
	}
	for path, file := range parseSource(t) {
		if file.Name.Name == "main" || strings.Contains(filepath.ToSlash(path), "/internal/") || !ast.FileExports(file) {
			continue
		}
		for _, name := range exportedNames(file) {
			// No other module can name an internal type, so none can call what takes or gives one.
			if !strings.Contains(name, "ground.") && !strings.Contains(name, "sat.") {
				lines[file.Name.Name+"."+name+"\n"] = true
			}
		}
	}
	return lines
}

// exportedNames spells a file's declarations, with their types but without
// parameters' names, which callers do not depend on.
func exportedNames(file *ast.File) (names []string) {
	for node := range ast.Preorder(file) {
		if signature, ok := node.(*ast.FuncType); ok {
			for _, list := range []*ast.FieldList{signature.Params, signature.Results} {
				anonymise(list)
			}
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name
			if node.Recv != nil {
				name = strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*") + "." + name
			}
			if ast.IsExported(name) {
				names = append(names, name+" "+types.ExprString(node.Type))
			}
			return false
		case *ast.ValueSpec:
			for _, id := range node.Names {
				names = append(names, id.Name)
			}
		case *ast.TypeSpec:
			record, ok := node.Type.(*ast.StructType)
			if !ok {
				names = append(names, node.Name.Name+" "+types.ExprString(node.Type))
				break
			}
			for _, field := range record.Fields.List {
				if field.Names == nil {
					names = append(names, node.Name.Name+" embeds "+types.ExprString(field.Type))
				}
				for _, id := range field.Names {
					names = append(names, node.Name.Name+"."+id.Name+" "+types.ExprString(field.Type))
				}
			}
		}
		return true
	})
	return names
}

func anonymise(list *ast.FieldList) {
	if list == nil {
		return
	}
	var fields []*ast.Field
	for _, field := range list.List {
		fields = append(fields, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
	}
	list.List = fields
}
