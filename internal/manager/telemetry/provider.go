package telemetry

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	semconv "go.opentelemetry.io/otel/semconv/v1.41.0"
	"go.opentelemetry.io/otel/trace"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func enabled(variable string) bool { return strings.EqualFold(os.Getenv(variable), "true") }

func otlpSetting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// newExporter returns nil when no traces are wanted.
func newExporter(ctx context.Context) (sdk.SpanExporter, error) {
	if otlpSetting("ENDPOINT") == "" || enabled("OTEL_SDK_DISABLED") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil, nil
	}
	switch protocol := otlpSetting("PROTOCOL"); protocol {
	case "", "http/protobuf":
		return otlptracehttp.New(ctx)
	case "grpc":
		return otlptracegrpc.New(ctx)
	default:
		return nil, fmt.Errorf("the OTLP protocol must be http/protobuf or grpc, not %q", protocol)
	}
}

func newTracer(ctx context.Context, exporter sdk.SpanExporter, agents client.Reader, log logr.Logger) (*tracer, error) {
	service, err := resource.New(ctx, resource.WithAttributes(semconv.ServiceName("reins")), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Error(err, "Could not send spans") }))
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service), sdk.WithIDGenerator(derivedIDs{}))
	return &tracer{
		provider: provider, Tracer: provider.Tracer("reins.dev/reins", trace.WithSchemaURL(semconv.SchemaURL)),
		agents: agents, content: enabled("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"),
	}, nil
}

// traceID is the task's UID without its hyphens, so that a person can go from either to the other.
func traceID(task types.UID) trace.TraceID {
	id, _ := trace.TraceIDFromHex(strings.ReplaceAll(string(task), "-", ""))
	return id
}

// subject is what a span is about. The span's id is derived from it.
type subject struct {
	task types.UID
	part string
}

type subjectKey struct{}

func about(ctx context.Context, task types.UID, part string) context.Context {
	return context.WithValue(ctx, subjectKey{}, subject{task, part})
}

// derivedIDs gives a span the same ids in whichever process it is made.
type derivedIDs struct{}

func (ids derivedIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	s, _ := ctx.Value(subjectKey{}).(subject)
	return traceID(s.task), ids.NewSpanID(ctx, trace.TraceID{})
}

func (derivedIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	s, _ := ctx.Value(subjectKey{}).(subject)
	sum := sha256.Sum256([]byte(string(s.task) + "/" + s.part))
	return trace.SpanID(sum[:8])
}
