package keytemplate

import (
	"errors"
	"fmt"
	"slices"
	"text/template"
	"text/template/parse"

	"k8s.io/apimachinery/pkg/util/sets"
)

// shape is what can be told of some templates without running them.
type shape struct {
	// once and looped count the nodes outside and inside loops.
	once, looped int
	sources      []Source
}

func (s *shape) steps(buckets int) int { return s.once + s.looped*buckets }

// add refuses a template whose cost cannot be counted.
func (s *shape) add(t *template.Template) error {
	if len(t.Templates()) > 1 {
		return errors.New("define and block are not allowed; write the text out")
	}
	if t.Tree == nil {
		return nil
	}
	return s.walk(t.Root, false)
}

func (s *shape) walk(node parse.Node, inLoop bool) error {
	if inLoop {
		s.looped++
	} else {
		s.once++
	}
	switch node := node.(type) {
	case *parse.TemplateNode:
		return errors.New("template is not allowed; write the text out")
	case *parse.RangeNode:
		if inLoop || !rangesOverBuckets(node.Pipe) {
			return errors.New("range may only go over .Buckets, and not inside another range")
		}
		return s.walkAll(true, childrenOf(node))
	case *parse.CommandNode:
		if name, calls := node.Args[0].(*parse.IdentifierNode); calls && name.Ident == "secret" {
			return s.addSource(node.Args[1:])
		}
	case *parse.IdentifierNode:
		if node.Ident == "secret" {
			return errSourceForm
		}
	}
	return s.walkAll(inLoop, childrenOf(node))
}

func (s *shape) walkAll(inLoop bool, nodes []parse.Node) error {
	for _, node := range nodes {
		if err := s.walk(node, inLoop); err != nil {
			return err
		}
	}
	return nil
}

func childrenOf(node parse.Node) (children []parse.Node) {
	switch node := node.(type) {
	case *parse.ListNode:
		return node.Nodes
	case *parse.ActionNode:
		return []parse.Node{node.Pipe}
	case *parse.PipeNode:
		for _, command := range node.Cmds {
			children = append(children, command)
		}
		return children
	case *parse.CommandNode:
		return node.Args
	case *parse.ChainNode:
		return []parse.Node{node.Node}
	case *parse.IfNode:
		return branchesOf(node.BranchNode)
	case *parse.WithNode:
		return branchesOf(node.BranchNode)
	case *parse.RangeNode:
		return branchesOf(node.BranchNode)
	}
	return nil
}

func branchesOf(branch parse.BranchNode) []parse.Node {
	if branch.ElseList == nil {
		return []parse.Node{branch.Pipe, branch.List}
	}
	return []parse.Node{branch.Pipe, branch.List, branch.ElseList}
}

func rangesOverBuckets(pipe *parse.PipeNode) bool {
	return len(pipe.Cmds) == 1 && slices.Contains([]string{".Buckets", "$.Buckets"}, pipe.Cmds[0].String())
}

var errSourceForm = errors.New(`secret takes two quoted names; write it like {{ secret "restic" "password" }}`)

// addSource takes only literal names, so that the Secrets can be read before the template runs.
func (s *shape) addSource(args []parse.Node) error {
	var names []string
	for _, arg := range args {
		if literal, quoted := arg.(*parse.StringNode); quoted {
			names = append(names, literal.Text)
		}
	}
	if len(args) != 2 || len(names) != 2 {
		return errSourceForm
	}
	if source := (Source{Secret: names[0], Key: names[1]}); !slices.Contains(s.sources, source) {
		s.sources = append(s.sources, source)
	}
	secrets := sets.New[string]()
	for _, source := range s.sources {
		secrets.Insert(source.Secret)
	}
	if secrets.Len() > MaxSources {
		return fmt.Errorf("the templates read more than %d Secrets; put the values together in fewer", MaxSources)
	}
	return nil
}
