package release

import (
	"archive/zip"
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/pitcrew/pitcrew"
	// goPin holds the export data of each public package, under the package's import path.
	goPin = "testdata/go-api.zip"
)

// namedInternalType matches apidiff's report on a symbol whose released signature names an internal type of ours.
// No other module can have written that signature, so the symbol need only keep its name.
var namedInternalType = regexp.MustCompile(`: changed from .*` + regexp.QuoteMeta(module) + `\S*/internal[/.].* to `)

func TestTheReleasedGoAPIIsKept(t *testing.T) {
	t.Parallel()
	have := publicPackages(t, subject(t))
	if *renew {
		writeGoPin(t, have)
	}
	assert.Empty(t, goBreaks(readGoPin(t), have), advice)
}

func goBreaks(pin, have []*types.Package) (found []string) {
	report := apidiff.ModuleChanges(
		&apidiff.Module{Path: module, Packages: pin},
		&apidiff.Module{Path: module, Packages: have})
	for _, change := range report.Changes {
		if !change.Compatible && !namedInternalType.MatchString(change.Message) {
			found = append(found, change.Message)
		}
	}
	return found
}

// publicPackages reads the types of every package that another module can import, from the build cache.
func publicPackages(t *testing.T, build Build) []*types.Package {
	load := func(mode packages.LoadMode, patterns ...string) []*packages.Package {
		config := &packages.Config{Mode: mode, Dir: build.Dir, Env: append(os.Environ(), "CGO_ENABLED=0")}
		loaded, err := packages.Load(config, patterns...)
		require.NoError(t, err)
		return loaded
	}
	var paths []string
	for _, pkg := range load(packages.NeedName, "./...") {
		if pkg.Name != "main" && !slices.Contains(strings.Split(pkg.PkgPath, "/"), "internal") {
			paths = append(paths, pkg.PkgPath)
		}
	}
	var public []*types.Package
	for _, pkg := range load(packages.NeedName|packages.NeedTypes, paths...) {
		require.Empty(t, pkg.Errors)
		public = append(public, pkg.Types)
	}
	return public
}

func writeGoPin(t *testing.T, public []*types.Package) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, pkg := range public {
		file, err := archive.Create(pkg.Path())
		require.NoError(t, err)
		// An empty file set leaves out the positions, which would name the directory that the release was built in.
		require.NoError(t, gcexportdata.Write(file, token.NewFileSet(), pkg))
	}
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(goPin, data.Bytes(), 0o644))
}

func readGoPin(t *testing.T) (public []*types.Package) {
	archive, err := zip.OpenReader(goPin)
	require.NoError(t, err)
	defer archive.Close()
	for _, file := range archive.File {
		data, err := file.Open()
		require.NoError(t, err)
		pkg, err := gcexportdata.Read(data, token.NewFileSet(), map[string]*types.Package{}, file.Name)
		require.NoError(t, err)
		public = append(public, pkg)
	}
	require.NotEmpty(t, public)
	return public
}

// oneTypeImporter gives every import path a package that declares the type T.
type oneTypeImporter struct{}

func (oneTypeImporter) Import(path string) (*types.Package, error) {
	pkg := types.NewPackage(path, "imported")
	name := types.NewTypeName(token.NoPos, pkg, "T", nil)
	types.NewNamed(name, types.NewStruct(nil, nil), nil)
	pkg.Scope().Insert(name)
	pkg.MarkComplete()
	return pkg, nil
}

func TestWhatBreaksTheGoAPI(t *testing.T) {
	using := func(path string) string { return `import "` + module + path + `"; var V imported.T` }
	for name, tc := range map[string]struct {
		was, now string
		broken   bool
	}{
		"a new function":                       {`func F()`, `func F(); func G()`, false},
		"a function that is gone":              {`func F(); func G()`, `func F()`, true},
		"another parameter":                    {`func F(int)`, `func F(string)`, true},
		"another value of a constant":          {`const C = "a"`, `const C = "b"`, true},
		"an internal type that moved":          {using("/internal/a"), using("/internal/runtime/a"), false},
		"a symbol of an internal type is gone": {using("/internal/a"), ``, true},
		"a public type that became internal":   {using("/a"), using("/internal/a"), true},
	} {
		t.Run(name, func(t *testing.T) {
			check := func(source string) []*types.Package {
				files := token.NewFileSet()
				file, err := parser.ParseFile(files, "p.go", "package p; "+source, 0)
				require.NoError(t, err)
				config := types.Config{Importer: oneTypeImporter{}, IgnoreFuncBodies: true}
				pkg, err := config.Check(module+"/p", files, []*ast.File{file}, nil)
				require.NoError(t, err)
				return []*types.Package{pkg}
			}
			found := goBreaks(check(tc.was), check(tc.now))
			assert.Equal(t, tc.broken, len(found) > 0, "%q", found)
		})
	}
}
