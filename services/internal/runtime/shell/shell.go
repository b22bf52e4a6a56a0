// Package shell writes text that a POSIX shell will read.
package shell

import (
	"fmt"
	"strings"
)

// Variable is one line of an environment file.
type Variable struct{ Name, Value string }

// Exports returns the variables as a POSIX shell script.
func Exports(variables ...Variable) string {
	var script strings.Builder
	for _, v := range variables {
		fmt.Fprintf(&script, "export %s=%s\n", v.Name, Word(v.Value))
	}
	return script.String()
}

// Word returns text as one shell word, in quotes unless it needs none.
func Word(text string) string {
	if text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
