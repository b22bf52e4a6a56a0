package release

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
)

var (
	// flagLine matches the short name, the name, the type and the default of a flag in a command's help.
	flagLine  = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)(?: (\S+))?  .*?(?:\(default (.*)\))?$`)
	aliasLine = regexp.MustCompile(`(?m)^Aliases:\n +(.*)$`)
)

func TestReleasedCommandsAndFlagsAreKept(t *testing.T) {
	t.Parallel()
	have := surface{}
	have.addCommand(t, subject(t), nil)
	expectKept(t, "commands", have)
}

// addCommand adds a command with its flags, variables, fixed arguments and subcommands, as a user would discover them.
func (s surface) addCommand(t *testing.T, build Build, path []string) {
	name := strings.Join(slices.Concat([]string{"pitcrew"}, path), " ")
	s[name] = nil
	help := rig.Run(t, build.command(t, slices.Concat(path, []string{"--help"})...), "").OK(t)
	if aliases := aliasLine.FindStringSubmatch(help); aliases != nil {
		for alias := range strings.SplitSeq(aliases[1], ", ") {
			s[name+" is also called "+alias] = nil
		}
	}
	var flags []string
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		short, long, kind, preset := match[1], match[2], match[3], match[4]
		flags = append(flags, long)
		s[name+" "+long] = traits{"type": kind, "default": strings.Trim(preset, `"`)}
		if short != "" {
			s[name+" "+short] = traits{"means": long}
		}
	}
	for _, variable := range variablesRead(t, build, path, flags) {
		s[name+" $"+variable] = nil
	}

	hasSubcommands := strings.Contains(help, name+" [command]")
	if !hasSubcommands && !strings.Contains(help, "KIND") {
		return
	}
	completions := rig.Run(t, build.command(t, slices.Concat([]string{"__complete"}, path, []string{""})...), "").OK(t)
	for line := range strings.Lines(completions) {
		word := strings.Fields(line)[0]
		switch {
		case strings.HasPrefix(word, ":"), word == "help", word == "completion": // These are Cobra's own.
		case hasSubcommands:
			s.addCommand(t, build, slices.Concat(path, []string{word}))
		default:
			s[name+" "+word] = nil
		}
	}
}

// variablesRead sets the variable of every flag to nonsense, and returns those that the command complains of.
// Any text is a valid string, so only flags of other types can show that the command reads its variables.
func variablesRead(t *testing.T, build Build, path, flags []string) (read []string) {
	// A command that ignores its variables must still stop before it connects to anything.
	var obstacle string
	switch {
	case slices.Contains(flags, "--log-level"):
		obstacle = "--log-level=nonsense"
	case slices.Contains(flags, "--kubeconfig"):
		obstacle = "--kubeconfig=" + filepath.Join(t.TempDir(), "absent")
	default:
		return nil
	}
	cmd := build.command(t, slices.Concat(path, []string{obstacle})...)
	cmd.Dir = t.TempDir()
	var variables []string
	for _, flag := range slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return flag == "--help" }) {
		variable := "PITCREW_" + strings.ToUpper(strings.ReplaceAll(flag[2:], "-", "_"))
		variables = append(variables, variable)
		cmd.Env = append(cmd.Env, variable+"=nonsense")
	}
	complaints := rig.Run(t, cmd, "").Stderr
	return slices.DeleteFunc(variables, func(variable string) bool { return !strings.Contains(complaints, variable+":") })
}
