package data

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

func parseJSON(content string) ([]any, error) {
	if isLargeJSON(content) {
		return nil, errLargeJSON
	}
	decoder := json.NewDecoder(strings.NewReader(content))
	decoder.UseNumber() // Large identifiers keep their digits.
	var documents []any
	for {
		var document any
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			at := len(content)
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				at = min(int(syntax.Offset), at)
			}
			return nil, fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(content[:at], "\n"), err)
		}
		documents = append(documents, document)
	}
}

func parseYAML(content string) ([]any, error) {
	if isLargeYAML(content) {
		return nil, errLargeYAML
	}
	decoder := yaml.NewDecoder(strings.NewReader(content))
	documents := []any{}
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		keepAsText(&node)
		var document any
		if err := node.Decode(&document); err != nil {
			return nil, err
		}
		if document == nil {
			continue
		}
		// A round trip leaves only the types that a query knows.
		encoded, err := json.Marshal(document)
		if err != nil {
			return nil, err
		}
		plain, err := parseJSON(string(encoded))
		if err != nil {
			return nil, err
		}
		documents = append(documents, plain...)
	}
}

var leadingZero = regexp.MustCompile(`^[-+]?0\d`)

// keepAsText stops keys, dates, infinities and codes such as 01234 from being turned into something else.
func keepAsText(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0 && child.Tag != "!!merge"
		notFinite := child.Tag == "!!float" && strings.ContainsAny(child.Value, "nN")
		if child.Kind == yaml.ScalarNode && (isKey || notFinite || child.Tag == "!!timestamp" || leadingZero.MatchString(child.Value)) {
			child.Tag = "!!str"
		}
		keepAsText(child)
	}
}
