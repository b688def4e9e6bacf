package sandbox

import (
	"bytes"
	"context"
	"io"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Streams reaches the step's container in a pod.
type Streams interface {
	// Send writes to its stdin.
	Send(ctx context.Context, pod client.ObjectKey, data []byte) error
	// Log reads its log from the start.
	Log(ctx context.Context, pod client.ObjectKey, follow bool) (io.ReadCloser, error)
}

type apiStreams struct {
	config *rest.Config
	core   typedcorev1.CoreV1Interface
}

// NewStreams returns the Streams that go through the API server.
func NewStreams(config *rest.Config) (Streams, error) {
	core, err := typedcorev1.NewForConfig(config)
	return apiStreams{config, core}, err
}

// Send ends the stream with EOF, and waits: an attach that is cancelled loses what was written.
func (a apiStreams) Send(ctx context.Context, pod client.ObjectKey, data []byte) error {
	url := a.core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("attach").
		VersionedParams(&corev1.PodAttachOptions{Container: Container, Stdin: true}, scheme.ParameterCodec).URL()
	websocket, err := remotecommand.NewWebSocketExecutor(a.config, http.MethodGet, url.String())
	if err != nil {
		return err
	}
	err = websocket.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: bytes.NewReader(data)})
	if !httpstream.IsUpgradeFailure(err) && !httpstream.IsHTTPSProxyError(err) {
		return err
	}
	// Some proxies refuse WebSockets. This executor is costly to make, so it is made only then.
	spdy, err := remotecommand.NewSPDYExecutor(a.config, http.MethodPost, url)
	if err != nil {
		return err
	}
	return spdy.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: bytes.NewReader(data)})
}

func (a apiStreams) Log(ctx context.Context, pod client.ObjectKey, follow bool) (io.ReadCloser, error) {
	return a.core.Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{Container: Container, Follow: follow}).Stream(ctx)
}
