package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	kubeyaml "sigs.k8s.io/yaml"
)

// Document is a stretch of a file that holds one object, one list of objects, or nothing.
// The documents of a file, put together, are its whole text.
type Document struct {
	// Objects are the document itself or, for a List, its items.
	Objects []Object
	// Err says why the document could not be parsed.
	Err error

	text      []byte
	firstLine int
	isJSON    bool
	value     map[string]any
	root      *yaml.Node // It gives positions, order and comments only. Values are read as kubectl reads them.
}

// Object is one Kubernetes object of any kind.
type Object struct {
	unstructured.Unstructured

	node *yaml.Node
	doc  *Document
}

// Line returns the line of its file at which the object's kind stands.
func (o Object) Line() int { return o.line("kind") }

var (
	separator = regexp.MustCompile(`(?m)^---[ \t]*(#.*)?\r?(\n|\z)`)
	lineInErr = regexp.MustCompile(`line (\d+): `)
)

// split cuts text into JSON values or, if it is not JSON, at each YAML separator.
func split(text []byte) []*Document {
	ends, isJSON := jsonEnds(text)
	if !isJSON {
		ends = nil
		for _, match := range separator.FindAllIndex(text, -1) {
			ends = append(ends, match[0], match[1]) // A separator is an empty document of its own.
		}
	}
	var documents []*Document
	start, line := 0, 1
	for _, end := range append(ends, len(text)) {
		doc := &Document{text: text[start:end], firstLine: line, isJSON: isJSON}
		if len(bytes.TrimSpace(doc.text)) > 0 && !separator.Match(doc.text) {
			doc.Err = doc.parse()
		}
		documents = append(documents, doc)
		start, line = end, line+bytes.Count(doc.text, []byte("\n"))
	}
	return documents
}

func jsonEnds(text []byte) (ends []int, isJSON bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return ends, errors.Is(err, io.EOF)
		}
		ends = append(ends, int(decoder.InputOffset()))
	}
}

func (d *Document) parse() error {
	data := d.text
	var err error
	if !d.isJSON {
		data, err = kubeyaml.YAMLToJSON(d.text)
		if err != nil {
			return err
		}
	}
	var value any
	if err := kjson.Unmarshal(data, &value); err != nil {
		return err
	}
	d.root = new(yaml.Node)
	// The decoder misplaces comments after CRLF.
	decoder := yaml.NewDecoder(bytes.NewReader(bytes.ReplaceAll(d.text, []byte("\r\n"), []byte("\n"))))
	// JSON that is not also YAML fails here, and then merely has no line numbers.
	err = decoder.Decode(d.root)
	if err == nil && !d.isJSON {
		if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
			return errors.New("more follows the end of this document; put --- on a line of its own between documents")
		}
	}
	top := new(yaml.Node)
	if len(d.root.Content) > 0 {
		top = d.root.Content[0]
	}
	d.value, _ = value.(map[string]any)
	d.collect(value, top)
	if _, isList := value.([]any); isList && len(d.Objects) > 0 {
		d.Objects = nil
		return errors.New("kubectl does not take a bare list of objects; make each a document, or the items of a List")
	}
	return duplicateKey(top)
}

func (d *Document) collect(value any, node *yaml.Node) {
	items, _ := value.([]any)
	if fields, isObject := value.(map[string]any); isObject {
		var isList bool
		items, isList = fields["items"].([]any)
		if !isList && (fields["kind"] != nil || fields["apiVersion"] != nil) {
			d.Objects = append(d.Objects, Object{unstructured.Unstructured{Object: fields}, node, d})
		}
		_, node = member(node, "items")
	}
	for i, item := range items {
		d.collect(item, element(node, i))
	}
}

// duplicateKey finds a key that a mapping has twice, of which kubectl would keep only the last.
func duplicateKey(node *yaml.Node) error {
	seen := map[string]bool{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Value != mergeKey {
			if seen[child.Value] {
				return fmt.Errorf("line %d: the key %q is set twice; keep one", child.Line, child.Value)
			}
			seen[child.Value] = true
		}
		if err := duplicateKey(child); err != nil {
			return err
		}
	}
	return nil
}

// SyntaxProblem words Err with a line number that counts from the top of the file.
func (d *Document) SyntaxProblem(f File) Problem {
	problem := Problem{File: f.Name(), Line: d.firstLine, Message: strings.TrimPrefix(d.Err.Error(), "yaml: ")}
	if match := lineInErr.FindStringSubmatch(problem.Message); match != nil {
		line, _ := strconv.Atoi(match[1])
		problem.Line, problem.Message = d.firstLine+line-1, strings.Replace(problem.Message, match[0], "", 1)
	}
	problem.Message = "cannot be parsed: " + problem.Message + syntaxRemedy(d.text)
	return problem
}
