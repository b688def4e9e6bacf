package view

import (
	"encoding/json"

	"sigs.k8s.io/yaml"
)

// JSON encodes a value so that it is safe to print, and reads back the same.
func JSON(value any) (string, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	return SafeJSON(string(data)) + "\n", err
}

// YAML does the same in YAML.
func YAML(value any) (string, error) {
	encoded, err := JSON(value)
	if err != nil {
		return "", err
	}
	converted, err := yaml.JSONToYAML([]byte(encoded))
	// The encoder leaves the characters that reorder text as they are. JSON escapes them, and is YAML too.
	if err != nil || Safe(string(converted)) != string(converted) {
		return encoded, err
	}
	return string(converted), nil
}
