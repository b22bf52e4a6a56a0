package manifest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/admission"
	"github.com/pitcrew/pitcrew/services/internal/admission/crdschema"
)

// Problem is something wrong, or doubtful, at one place in a file.
type Problem struct {
	File    string
	Line    int
	Warning bool
	// Object is the kind and name, and Field the path in it. Both are empty for a document that does not parse.
	Object, Field string
	Message       string
}

// String returns one line in the form that editors and CI systems link to its place.
func (p Problem) String() string {
	severity := "error"
	if p.Warning {
		severity = "warning"
	}
	parts := []string{fmt.Sprintf("%s:%d", p.File, p.Line), severity, p.Object, p.Field, p.Message}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}

// Report is the outcome of checking files.
type Report struct {
	Problems []Problem
	// Checked counts the objects of Pitcrew's kinds, and Skipped those of any other.
	Checked, Skipped int
}

// Errors counts the problems that are not warnings.
func (r Report) Errors() int {
	return len(slices.DeleteFunc(slices.Clone(r.Problems), func(p Problem) bool { return p.Warning }))
}

// Check judges each object as its creation in a cluster would be judged.
func Check(ctx context.Context, files []File) (Report, error) {
	catalog, err := crdschema.Load()
	if err != nil {
		return Report{}, err
	}
	var report Report
	for _, file := range files {
		for _, doc := range file.Documents {
			if doc.Err != nil {
				report.Problems = append(report.Problems, doc.unreadable(file)...)
				continue
			}
			for _, object := range doc.Objects {
				if !object.ours(catalog) {
					report.Skipped++
					continue
				}
				report.Checked++
				report.Problems = append(report.Problems, object.problems(file, object.judge(ctx, catalog))...)
			}
		}
	}
	return report, nil
}

// unreadable passes over what is found in a directory and is plainly not ours, such as another chart's template.
func (d *Document) unreadable(file File) []Problem {
	if !file.Named && !bytes.Contains(d.text, []byte(core.Group)) && !bytes.Contains(d.text, []byte("ComputeReservation")) {
		return nil
	}
	return []Problem{d.SyntaxProblem(file)}
}

// ours is also true of an object with a mistyped kind or group, which would otherwise go unchecked.
func (o Object) ours(catalog crdschema.Catalog) bool {
	return strings.HasPrefix(o.GetAPIVersion(), core.Group) || current(catalog, o.GetKind()) != ""
}

func (o Object) typeMeta() metav1.TypeMeta {
	return metav1.TypeMeta{APIVersion: o.GetAPIVersion(), Kind: o.GetKind()}
}

// current returns the storage version of a kind, or "" if the kind is not ours.
func current(catalog crdschema.Catalog, kind string) string {
	for known, s := range catalog {
		if known.Kind == kind {
			return s.Storage
		}
	}
	return ""
}

func (o Object) judge(ctx context.Context, catalog crdschema.Catalog) admission.Verdict {
	rules := catalog[o.typeMeta()]
	if rules == nil || !rules.Served {
		return admission.Verdict{Faults: field.ErrorList{o.unknownType(catalog)}}
	}
	normal := o.DeepCopy().Object
	delete(normal, "status") // A create ignores it.
	var faults field.ErrorList
	for _, path := range rules.Normalize(normal) {
		faults = append(faults, field.Forbidden(field.NewPath(path), "there is no such field; "+o.respelling(rules, path)))
	}
	verdict, err := admission.Whole(ctx, rules, nil, normal, admission.NoClusters)
	if err != nil {
		verdict.Faults = field.ErrorList{field.Invalid(field.NewPath("spec"), field.OmitValueType{}, err.Error())}
	} else if len(verdict.Faults) == 0 {
		verdict.Faults = rules.Rules(ctx, nil, normal)
	}
	verdict.Faults = append(faults, verdict.Faults...)
	return verdict
}

func (o Object) problems(file File, verdict admission.Verdict) []Problem {
	var problems []Problem
	add := func(path, message string, warning bool) {
		problems = append(problems, Problem{file.Name(), o.line(path), warning, strings.TrimSpace(o.GetKind() + " " + o.GetName()), path, message})
	}
	for _, fault := range verdict.Faults {
		message := fault.ErrorBody()
		if fault.Type == field.ErrorTypeForbidden {
			message = fault.Detail
		}
		add(strings.TrimPrefix(fault.Field, "<nil>"), message, false)
	}
	for _, warning := range verdict.Warnings {
		path, message, _ := strings.Cut(warning, ": ")
		add(path, message, true)
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Field, b.Field)) })
	return problems
}
