// Package secret reads single values from Secrets, which are never listed or cached.
package secret

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/model"
)

// +kubebuilder:rbac:groups="",resources=secrets,verbs=get

// MissingError says which Secret or key does not exist. Its text is meant for users.
type MissingError string

func (e MissingError) Error() string { return string(e) }

// Value returns one key of a Secret, without the byte-order mark or line ending that a file gave it.
// The reader must not cache.
func Value(ctx context.Context, live client.Reader, namespace string, ref reins.SecretKeyRef) (string, error) {
	var secret corev1.Secret
	err := live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, &secret)
	if apierrors.IsNotFound(err) {
		return "", MissingError(fmt.Sprintf("Secret %q does not exist", ref.Name))
	}
	if err != nil {
		return "", fmt.Errorf("reading Secret %q: %w", ref.Name, err)
	}
	value := strings.TrimSpace(strings.TrimPrefix(string(secret.Data[ref.Key]), "\ufeff"))
	if value == "" {
		return "", MissingError(fmt.Sprintf("Secret %q has no value for the key %q", ref.Name, ref.Key))
	}
	return value, nil
}

// Headers returns the value of each header by name.
func Headers(ctx context.Context, live client.Reader, namespace string, headers []reins.Header) (map[string]string, error) {
	values := make(map[string]string, len(headers))
	for _, header := range headers {
		values[header.Name] = header.Value
		if header.SecretRef != nil {
			value, err := Value(ctx, live, namespace, *header.SecretRef)
			if err != nil {
				return nil, err
			}
			values[header.Name] = value
		}
	}
	return values, nil
}

// Endpoint returns a model with its Secrets read.
func Endpoint(ctx context.Context, live client.Reader, namespace string, spec *reins.Model) (model.Endpoint, error) {
	endpoint := model.Endpoint{Model: *spec}
	var keyErr, headerErr error
	if spec.APIKeySecretRef != nil {
		endpoint.APIKey, keyErr = Value(ctx, live, namespace, *spec.APIKeySecretRef)
	}
	endpoint.HeaderValues, headerErr = Headers(ctx, live, namespace, spec.Headers)
	return endpoint, errors.Join(keyErr, headerErr)
}
