package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestEveryDiagnosticCodeIsInTheManual(t *testing.T) {
	codes, documented := codesInSource(t), map[string]bool{}
	firstCell, word := regexp.MustCompile(`(?m)^\|[^|]*`), regexp.MustCompile("`([a-z-]+)`")
	for path, page := range manual(t) {
		for _, cell := range firstCell.FindAllString(page, -1) {
			for _, match := range word.FindAllStringSubmatch(cell, -1) {
				if documented[match[1]] = true; filepath.Base(path) == "diagnostics.md" && codes[match[1]] == "" {
					t.Errorf("docs/diagnostics.md has the code %s, which nothing reports", match[1])
				}
			}
		}
	}
	for code, path := range codes {
		if !documented[code] {
			t.Errorf("no table in the manual has a row for the code %s, from %s", code, path)
		}
	}
}

// codesInSource maps each text that goes to a parameter, field or constant
// called "code" to a file that has it.
func codesInSource(t *testing.T) map[string]string {
	files := parseSource(t)
	places := codeParameters(files)
	codes, isCode := map[string]string{}, regexp.MustCompile(`^"[a-z]+(-[a-z]+)*"$`)
	for path, file := range files {
		take := func(name string, value ast.Expr) {
			if literal, ok := value.(*ast.BasicLit); ok && strings.EqualFold(name, "code") && isCode.MatchString(literal.Value) {
				codes[strings.Trim(literal.Value, `"`)] = path
			}
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.KeyValueExpr:
				take(nameOf(node.Key), node.Value)
			case *ast.ValueSpec:
				for i, value := range node.Values {
					take(node.Names[i].Name, value)
				}
			case *ast.AssignStmt:
				for i, value := range node.Rhs {
					take(nameOf(node.Lhs[i]), value)
				}
			case *ast.CallExpr:
				for i, value := range node.Args {
					if name := nameOf(node.Fun); places[parameter{filepath.Dir(path), name, i}] || places[parameter{"", name, i}] {
						take("code", value)
					}
				}
			}
		}
	}
	return codes
}

// parameter is one of a function's, which has no folder if it is exported.
type parameter struct {
	folder, function string
	index            int
}

func codeParameters(files map[string]*ast.File) map[parameter]bool {
	places := map[parameter]bool{}
	for path, file := range files {
		scan := func(name string, signature *ast.FuncType) {
			at := parameter{function: name}
			if !ast.IsExported(name) {
				at.folder = filepath.Dir(path)
			}
			for _, field := range signature.Params.List {
				for _, id := range field.Names {
					places[at] = places[at] || id.Name == "code"
					at.index++
				}
			}
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				scan(node.Name.Name, node.Type)
			case *ast.AssignStmt:
				if function, ok := node.Rhs[0].(*ast.FuncLit); ok {
					scan(nameOf(node.Lhs[0]), function.Type)
				}
			}
		}
	}
	return places
}

func nameOf(expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		return expression.Name
	case *ast.SelectorExpr:
		return expression.Sel.Name
	}
	return ""
}

func parseSource(t *testing.T) map[string]*ast.File {
	files := map[string]*ast.File{}
	err := filepath.WalkDir(repository, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
			files[path], err = parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
