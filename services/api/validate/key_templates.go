package validate

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/keytemplate"
)

// templates checks a Secret's templates. written holds the entries that its other fields fill.
func (f *faults) templates(at *field.Path, t v1beta1.SecretTemplate, written sets.Set[string]) {
	for _, key := range sortedKeys(t.Templates) {
		f.dataKey(written, at.Key(key), key)
	}
	if len(t.Templates) == 0 {
		return
	}
	set, err := keytemplate.Parse(keytemplate.Of(t))
	if err == nil {
		err = set.Try()
	}
	if failure, failed := errors.AsType[*keytemplate.Error](err); failed {
		f.invalid(at.Key(failure.Entry), field.OmitValueType{}, "%v", failure.Err)
		return
	}
	for _, source := range set.Sources() {
		f.syntax(at, source.Secret, validation.IsDNS1123Subdomain(source.Secret))
		if source.Secret == t.Name {
			f.invalid(at, source.Secret, "a template cannot read the Secret that it fills; keep the value in another Secret")
		}
	}
}

func (w *warnings) secretShape(at *field.Path, t v1beta1.SecretTemplate) {
	for _, key := range sortedKeys(t.AdditionalData) {
		if _, inside, opens := strings.Cut(t.AdditionalData[key], "{{"); opens && strings.Contains(inside, "}}") {
			w.add(at.Child("additionalData").Key(key), "it looks like a template, and is written as it is; move it to templates")
		}
	}
	_, literal := t.AdditionalData["RESTIC_PASSWORD"]
	if t.Preset == "restic" && t.Templates["RESTIC_PASSWORD"] == "" && !literal {
		w.add(at.Child("preset"), `restic also needs a password, which Pitcrew never makes up; `+
			`add the template RESTIC_PASSWORD: '{{ secret "NAME" "KEY" }}'`)
	}
}
