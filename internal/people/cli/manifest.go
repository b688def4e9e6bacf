package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/desk"
)

// maxManifestBytes is the most that an API server takes in one request.
const maxManifestBytes = 3 << 20

// decodeManifests reads YAML or JSON documents. An unknown field is an error, as it is to kubectl.
func decodeManifests(data []byte) ([]client.Object, error) {
	decoder := serializer.NewCodecFactory(desk.Scheme, serializer.EnableStrict).UniversalDeserializer()
	var objects []client.Object
	for reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data))); ; {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err == nil {
			document, err = yaml.YAMLToJSONStrict(document)
		}
		if err != nil {
			return nil, err
		}
		if string(document) == "null" {
			continue
		}
		decoded, kind, err := decoder.Decode(document, nil, nil)
		if err != nil {
			return nil, err
		}
		object, ok := decoded.(client.Object)
		if !ok {
			return nil, fmt.Errorf("a %s is not a single object", kind.Kind)
		}
		objects = append(objects, object)
	}
}

func decodeTask(data []byte) (*reins.AgentTask, error) {
	objects, err := decodeManifests(data)
	if err != nil {
		return nil, err
	}
	if len(objects) == 1 {
		if task, ok := objects[0].(*reins.AgentTask); ok {
			return task, nil
		}
	}
	return nil, errors.New("expected one AgentTask and nothing else; kubectl apply takes other objects")
}
