package fieldtest

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// checkReaders fails unless the functions, between them, select every Go field on the way to a leaf.
// Each function must select one of those fields, or call another of the functions. The check goes by names
// in the syntax tree, so a comment or a string does not count.
func checkReaders(goNames, functions []string) error {
	selected := sets.New[string]()
	relevant := slices.Clone(goNames)
	for _, function := range functions {
		_, name, _ := strings.Cut(function, ":")
		relevant = append(relevant, name)
	}
	for _, function := range functions {
		names, err := selectedIn(function)
		if err != nil {
			return err
		}
		if !names.HasAny(relevant...) {
			return fmt.Errorf("changes no outcome, and %s has nothing to do with it", function)
		}
		selected = selected.Union(names)
	}
	for _, name := range goNames {
		if !selected.Has(name) {
			return fmt.Errorf("changes no outcome, and %s is not read by %s", name, strings.Join(functions, " or "))
		}
	}
	return nil
}

// selectedIn returns the names that follow a dot in the functions and methods that "directory:name" stands for.
func selectedIn(function string) (sets.Set[string], error) {
	dir, name, _ := strings.Cut(function, ":")
	_, thisFile, _, _ := runtime.Caller(0)
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(thisFile), "../..", dir, "*.go"))
	if err != nil {
		return nil, err
	}
	selected := sets.New[string]()
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for _, declaration := range file.Decls {
			if f, isFunction := declaration.(*ast.FuncDecl); !isFunction || f.Name.Name != name {
				continue
			}
			for node := range ast.Preorder(declaration) {
				if selector, isSelector := node.(*ast.SelectorExpr); isSelector {
					selected.Insert(selector.Sel.Name)
				}
			}
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("is listed as read by %s, which does not exist or reads no field", function)
	}
	return selected, nil
}
