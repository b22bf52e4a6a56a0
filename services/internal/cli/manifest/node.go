package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const mergeKey = "<<"

// member returns the key and value of a mapping's entry. Both are nil if there is no such entry.
func member(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for entry := range slices.Chunk(mapping.Content, 2) {
		if entry[0].Value == name {
			return entry[0], entry[1]
		}
	}
	return nil, nil
}

// element returns an item of a sequence, or an empty node.
func element(sequence *yaml.Node, i int) *yaml.Node {
	if sequence == nil || sequence.Kind != yaml.SequenceNode || i >= len(sequence.Content) {
		return new(yaml.Node)
	}
	return sequence.Content[i]
}

// line returns where in the file a field such as spec.rules[0].id is or, if it is absent, its nearest parent.
func (o Object) line(path string) int {
	line, node := o.node.Line, o.node
	for path = "." + path; path != ""; {
		key, value, below := descend(node, path)
		if key == nil {
			break
		}
		line, node, path = key.Line, value, below
	}
	return o.doc.firstLine + max(line, 1) - 1
}

// descend follows the first step of a path. It matches the node's keys against the path, since a key may hold dots.
func descend(node *yaml.Node, path string) (key, value *yaml.Node, below string) {
	for i, child := range node.Content {
		steps, next := []string{fmt.Sprintf("[%d]", i)}, child
		if node.Kind == yaml.MappingNode {
			if i%2 == 1 {
				continue
			}
			steps, next = []string{"." + child.Value, "[" + child.Value + "]"}, node.Content[i+1]
		}
		for _, step := range steps {
			below, found := strings.CutPrefix(path, step)
			if found && (below == "" || below[0] == '.' || below[0] == '[') {
				return child, next, below
			}
		}
	}
	return nil, nil, ""
}
