package keytemplate

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
)

// run is the state of one rendering.
type run struct {
	values Values
	// work is how many more bytes the functions may make.
	work int
}

// functions also replaces each of the language's own functions that makes or compares text, so that all are counted.
func (r *run) functions() template.FuncMap {
	return template.FuncMap{
		"secret": r.secret,
		"join":   r.join,
		"printf": r.printf,
		"toJson": r.toJSON,

		"quote":      r.counted(quote),
		"squote":     r.counted(func(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }),
		"shellQuote": r.counted(func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }),
		"b64enc":     r.counted(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
		"trim":       r.counted(strings.TrimSpace),
		"lower":      r.counted(strings.ToLower),
		"upper":      r.counted(strings.ToUpper),

		"eq": r.equal,
		"ne": func(a, b any) (bool, error) { same, err := r.equal(a, b); return !same, err },
		"lt": func(a, b int) bool { return a < b },
		"le": func(a, b int) bool { return a <= b },
		"gt": func(a, b int) bool { return a > b },
		"ge": func(a, b int) bool { return a >= b },

		"print":    r.counted(func(text string) string { return text }),
		"println":  r.counted(func(text string) string { return text + "\n" }),
		"html":     r.counted(template.HTMLEscapeString),
		"js":       r.counted(template.JSEscapeString),
		"urlquery": r.counted(func(text string) string { return template.URLQueryEscaper(text) }),
	}
}

// spend is called before the bytes are made.
func (r *run) spend(bytes int) error {
	if r.work -= bytes; r.work < 0 {
		return refusal("its functions make too much text; shorten it")
	}
	return nil
}

// mostGrowth is how many bytes any of the functions makes of one, as \u0000 does.
const mostGrowth = 6

// textOf prints the arguments of a function.
func (r *run) textOf(args []any) (texts []string, err error) {
	for _, arg := range args {
		if _, whole := arg.(dot); whole { // Some of printf's verbs would print all that it points to.
			return nil, refusal("a function cannot take the dot itself; name a value, such as .Region")
		}
		text := fmt.Sprint(arg)
		if err := r.spend(1 + len(text)*mostGrowth); err != nil {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

func (r *run) counted(change func(string) string) func(...any) (string, error) {
	return func(args ...any) (string, error) {
		texts, err := r.textOf(args)
		return change(strings.Join(texts, "")), err
	}
}

// equal reports whether a value is printed as one of the others is.
func (r *run) equal(value any, others ...any) (bool, error) {
	texts, err := r.textOf(append([]any{value}, others...))
	return err == nil && slices.Contains(texts[1:], texts[0]), err
}

// quote writes a string of JSON, which YAML and TOML read too.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(quoted.String(), "\n")
}

func (r *run) toJSON(value any) (string, error) {
	if _, err := r.textOf([]any{value}); err != nil {
		return "", err
	}
	text, err := json.Marshal(value)
	return string(text), err
}

func (r *run) join(separator string, items []string) (string, error) {
	size := len(separator) * len(items)
	for _, item := range items {
		size += len(item)
	}
	if err := r.spend(size); err != nil {
		return "", err
	}
	return strings.Join(items, separator), nil
}

// plainFormat matches a format whose verbs have no width and no index, and so print each argument once.
var plainFormat = regexp.MustCompile(`^(?s:[^%]|%[%sqvdt])*$`)

func (r *run) printf(format string, args ...any) (string, error) {
	if _, err := r.textOf(append([]any{format}, args...)); err != nil {
		return "", err
	}
	if !plainFormat.MatchString(format) {
		return "", refusal("printf takes only the verbs %s, %q, %v, %d and %t, with no width")
	}
	return fmt.Sprintf(format, args...), nil
}

// secret gives one answer for a Secret that is missing and for one that has not opted in, so it tells nothing of either.
func (r *run) secret(name, key string) (string, error) {
	value, readable := r.values.Sources[Source{Secret: name, Key: key}]
	if !readable {
		return "", refusal(fmt.Sprintf("there is no Secret %q with the entry %q and the label %s=true; make one, or label it",
			name, key, core.LabelTemplateSource))
	}
	return value, nil
}
