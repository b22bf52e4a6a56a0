package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// render writes the document's value in the order, and with the comments and quoting, of its nodes.
func (d *Document) render() ([]byte, error) {
	if len(d.root.Content) == 0 {
		d.root = &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{}}}
	}
	expandAliases(d.root)
	conform(d.root.Content[0], d.value)

	var out bytes.Buffer
	var err error
	if d.isJSON {
		out.Write(d.text[:len(d.text)-len(bytes.TrimLeft(d.text, " \t\r\n"))])
		err = json.Indent(&out, orderedJSON(d.root.Content[0], d.value), "", cmp.Or(d.indent(), "  "))
	} else {
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(max(2, len(d.indent())))
		if hasFlushSequence(d.root) {
			encoder.CompactSeqIndent()
		}
		err = errors.Join(encoder.Encode(d.root), encoder.Close())
	}
	text := out.Bytes()
	if bytes.Contains(d.text, []byte("\r\n")) {
		text = bareNewline.ReplaceAll(text, []byte("\r\n"))
	}
	if err != nil {
		return nil, err
	}
	return text, d.verify(text)
}

// verify reads rendered text back, so that no quirk of the encoder can change a value unnoticed.
func (d *Document) verify(text []byte) error {
	again := Document{text: text, isJSON: d.isJSON}
	if err := again.parse(); err != nil {
		return fmt.Errorf("converted, it would be refused: %s", lineInErr.ReplaceAllString(err.Error(), ""))
	}
	want, _ := json.Marshal(d.value) // Both were decoded from JSON.
	if got, _ := json.Marshal(again.value); !bytes.Equal(want, got) {
		return errors.New(
			"writing it out would change a value; put its multi-line strings in double quotes, or convert it by hand")
	}
	return nil
}

var (
	firstIndent = regexp.MustCompile(`\n([ \t]+)["\w]`)
	bareNewline = regexp.MustCompile(`\r?\n`)
)

func (d *Document) indent() string {
	if match := firstIndent.FindSubmatch(d.text); match != nil {
		return string(match[1])
	}
	return ""
}

// hasFlushSequence reports whether the author puts a list's dashes directly under its key.
func hasFlushSequence(node *yaml.Node) bool {
	for i, child := range node.Content {
		isList := node.Kind == yaml.MappingNode && i%2 == 1 && child.Kind == yaml.SequenceNode
		if isList && child.Column == node.Content[i-1].Column || hasFlushSequence(child) {
			return true
		}
	}
	return false
}

// conform changes a node as little as it can to say value. Conversion changes no number or boolean
// in place, so those keep their spelling.
func conform(node *yaml.Node, value any) {
	switch value := value.(type) {
	case map[string]any:
		reshape(node, yaml.MappingNode)
		var entries []*yaml.Node
		for entry := range slices.Chunk(node.Content, 2) {
			if inner, kept := value[entry[0].Value]; kept {
				conformEntry(entry[0], entry[1], inner)
				entries = append(entries, entry...)
			}
		}
		node.Content = entries
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if key, _ := member(node, name); key == nil {
				conform(addMember(node, name, len(node.Content)), value[name])
			}
		}
	case []any:
		reshape(node, yaml.SequenceNode)
		items := make([]*yaml.Node, len(value))
		for i := range value {
			items[i] = element(node, i)
			conform(items[i], value[i])
		}
		node.Content = items
	case string:
		if node.Kind != yaml.ScalarNode || node.Value != value {
			setScalar(node, value)
		}
		if node.Style == yaml.FoldedStyle && strings.Contains(strings.TrimSuffix(value, "\n"), "\n") {
			node.Style = yaml.LiteralStyle // The encoder would add a line break before an indented line.
		}
	default:
		if node.Kind != yaml.ScalarNode {
			setScalar(node, value)
		}
	}
}

// conformEntry moves the comment of a value that becomes a block to its key, where it can stay.
func conformEntry(key, node *yaml.Node, value any) {
	conform(node, value)
	isBlock := node.Kind != yaml.ScalarNode && node.Style != yaml.FlowStyle && len(node.Content) > 0
	if isBlock && key.LineComment == "" {
		key.LineComment, node.LineComment = node.LineComment, ""
	}
}

// reshape empties a node that is not of the given kind, and keeps its comments.
func reshape(node *yaml.Node, kind yaml.Kind) {
	if node.Kind != kind {
		*node = yaml.Node{
			Kind: kind, HeadComment: node.HeadComment, LineComment: node.LineComment, FootComment: node.FootComment,
		}
	}
}

func setScalar(node *yaml.Node, scalar any) {
	var fresh yaml.Node
	_ = fresh.Encode(scalar) // A JSON scalar always encodes.
	reshape(node, yaml.ScalarNode)
	node.Tag, node.Value, node.Style = fresh.Tag, fresh.Value, cmp.Or(node.Style, fresh.Style)
}

// orderedJSON encodes value with its members in the order of a node that conforms to it.
func orderedJSON(node *yaml.Node, value any) []byte {
	var parts [][]byte
	switch value := value.(type) {
	case map[string]any:
		for entry := range slices.Chunk(node.Content, 2) {
			key, inner := orderedJSON(entry[0], entry[0].Value), orderedJSON(entry[1], value[entry[0].Value])
			parts = append(parts, fmt.Appendf(nil, "%s:%s", key, inner))
		}
		return fmt.Appendf(nil, "{%s}", bytes.Join(parts, []byte(",")))
	case []any:
		for i, item := range value {
			parts = append(parts, orderedJSON(node.Content[i], item))
		}
		return fmt.Appendf(nil, "[%s]", bytes.Join(parts, []byte(",")))
	}
	var scalar bytes.Buffer
	encoder := json.NewEncoder(&scalar)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return bytes.TrimSpace(scalar.Bytes())
}
