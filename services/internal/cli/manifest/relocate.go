package manifest

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/pitcrew/pitcrew/services/api/convert"
)

// relocate moves the entries of a cluster's node, with their comments, to where the other version
// has them. They keep their order, and come before what is already there.
func relocate(cluster *yaml.Node, moves []convert.Move, up bool) {
	type moving struct {
		key, value *yaml.Node
		from, to   []string
	}
	var found []moving
	for _, move := range moves {
		from, to := move.V1beta2, move.V1beta1
		if up {
			from, to = to, from
		}
		if key, value := member(lookup(cluster, from[:len(from)-1]), from[len(from)-1]); key != nil {
			found = append(found, moving{key, value, from[:len(from)-1], to[:len(to)-1]})
		}
	}
	slices.SortFunc(found, func(a, b moving) int { return cmp.Or(b.key.Line-a.key.Line, b.key.Column-a.key.Column) })
	for _, m := range found {
		source := lookup(cluster, m.from)
		at := slices.Index(source.Content, m.key)
		source.Content = slices.Delete(source.Content, at, at+2)

		target := cluster
		for _, name := range m.to {
			_, next := member(target, name)
			if next == nil {
				next = addMember(target, name, min(at, len(target.Content)))
			}
			reshape(next, yaml.MappingNode)
			target = next
		}
		target.Content = slices.Insert(target.Content, 0, m.key, m.value)
	}
}

// lookup returns the node at a path, or nil.
func lookup(node *yaml.Node, path []string) *yaml.Node {
	for _, name := range path {
		_, node = member(node, name)
	}
	return node
}

// addMember inserts an entry at an even position of a mapping, and returns its empty value.
func addMember(mapping *yaml.Node, name string, at int) *yaml.Node {
	key, value := new(yaml.Node), new(yaml.Node)
	setScalar(key, name)
	mapping.Content = slices.Insert(mapping.Content, at, key, value)
	return value
}

// expandAliases drops anchors, since a move could put one after its alias. An alias becomes an
// empty node, and a merge an unknown key, which conform fills in from the value.
func expandAliases(node *yaml.Node) {
	node.Anchor = ""
	if node.Kind == yaml.AliasNode {
		reshape(node, 0)
	}
	for _, child := range node.Content {
		expandAliases(child)
	}
}
