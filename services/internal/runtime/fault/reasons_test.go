package fault_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
)

var camelCase = regexp.MustCompile("[`\"]([A-Z][A-Za-z0-9]+)[`\"]")

func TestTroubleshootingHasEveryReasonAndNoOther(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/troubleshooting.md")
	require.NoError(t, err)
	documented := sets.New[string]()
	for line := range strings.Lines(string(page)) {
		if cells := strings.Split(line, "|"); len(cells) > 2 {
			for _, match := range camelCase.FindAllStringSubmatch(cells[1], -1) {
				documented.Insert(match[1])
			}
		}
	}
	used := reasonsIn(t, "../../..")
	assert.Empty(t, sets.List(used.Difference(documented)), "add these to docs/troubleshooting.md")
	assert.Empty(t, sets.List(documented.Difference(used)), "no code gives these reasons")
}

// reasonsIn returns the text of every constant whose name starts with Reason, and of every field called Reason.
func reasonsIn(t *testing.T, dir string) sets.Set[string] {
	reasons := sets.New[string]()
	note := func(name, value ast.Expr) {
		identifier, named := name.(*ast.Ident)
		literal, plain := value.(*ast.BasicLit)
		if named && plain && strings.HasPrefix(strings.ToLower(identifier.Name), "reason") {
			if match := camelCase.FindStringSubmatch(literal.Value); match != nil {
				reasons.Insert(match[1])
			}
		}
	}
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.ValueSpec:
				for i, value := range node.Values {
					note(node.Names[i], value)
				}
			case *ast.KeyValueExpr:
				note(node.Key, node.Value)
			}
		}
		return nil
	}))
	return reasons
}
