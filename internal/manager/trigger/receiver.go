package trigger

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/manager/secret"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

const (
	// requestTimeout is under the 30 s after which Grafana hangs up.
	requestTimeout = 25 * time.Second
	// tokenMemory keeps requests, authenticated or not, from each costing a read of the Secret.
	tokenMemory = 2 * time.Second
	// bodyBytesInFlight bounds the receiver's memory, however many requests arrive.
	bodyBytesInFlight = 2*maxBodyBytes + 1<<20
)

// errUnauthorized does not say which of the two it is, so that strangers cannot learn the names of Triggers.
var errUnauthorized = errors.New("there is no such Trigger for alerts, or the token is wrong")

// Receiver takes Alertmanager's and Grafana's webhooks.
type Receiver struct {
	store  Store
	now    func() time.Time
	tokens *cache.LRUExpireCache
	bodies *semaphore.Weighted
	owners owners
	turns  turns
	tally  tally
}

// NewReceiver returns a Receiver that keeps its tasks in store.
func NewReceiver(store Store) *Receiver {
	return &Receiver{
		store: store, now: time.Now, tokens: cache.NewLRUExpireCache(1024), bodies: semaphore.NewWeighted(bodyBytesInFlight),
		owners: owners{live: store.Live, known: cache.NewLRUExpireCache(rememberedPods)},
	}
}

// Handler serves /alertmanager/NAMESPACE/TRIGGER. Grafana can be set to use PUT.
func (r *Receiver) Handler() http.Handler {
	mux := http.NewServeMux()
	for _, method := range []string{http.MethodPost, http.MethodPut} {
		mux.HandleFunc(method+" /alertmanager/{namespace}/{trigger}", r.serve)
	}
	return mux
}

func (r *Receiver) serve(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
	defer cancel()
	counts, status, err := r.receive(ctx, w, request)
	if err == nil {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(counts)
		return
	}
	cause := text.Line(mask.New().String(err.Error()), 500)
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Basic realm="reins"`)
	}
	log.FromContext(ctx).V(1).Info("Refused alerts", "path", text.Line(request.URL.Path, 200), "status", status, "cause", cause)
	http.Error(w, cause, status)
}

// receive answers 503 for whatever may pass, since Alertmanager retries no 4xx, not even 429.
func (r *Receiver) receive(ctx context.Context, w http.ResponseWriter, request *http.Request) (counts reins.AlertCounts, status int, err error) {
	trigger, token, err := r.authenticate(ctx, request)
	if errors.Is(err, errUnauthorized) {
		return counts, http.StatusUnauthorized, err
	} else if err != nil {
		return counts, http.StatusServiceUnavailable, err
	}

	tooLarge := fmt.Errorf("the body is larger than %d MiB; set max_alerts on the sender", maxBodyBytes>>20)
	size := request.ContentLength
	if size > maxBodyBytes {
		return counts, http.StatusRequestEntityTooLarge, tooLarge
	} else if size < 0 {
		size = maxBodyBytes
	}
	if err := r.bodies.Acquire(ctx, size); err != nil {
		return counts, http.StatusServiceUnavailable, errors.New("the receiver is busy")
	}
	defer r.bodies.Release(size)
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBodyBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		return counts, http.StatusRequestEntityTooLarge, tooLarge
	} else if err != nil {
		return counts, http.StatusServiceUnavailable, fmt.Errorf("reading the body: %w", err)
	}
	p, err := parse(body)
	if errors.Is(err, errTooMany) {
		return counts, http.StatusRequestEntityTooLarge, errTooMany
	} else if err != nil {
		return counts, http.StatusBadRequest, fmt.Errorf("the body is not a webhook payload: %w", err)
	}

	if err := Check(trigger); err != nil {
		return counts, http.StatusServiceUnavailable, fmt.Errorf("the Trigger is invalid: %w", err)
	}
	counts, err = r.take(ctx, trigger, p, token)
	r.tally.record(trigger, counts)
	return counts, http.StatusServiceUnavailable, err
}

func (r *Receiver) authenticate(ctx context.Context, request *http.Request) (*reins.Trigger, string, error) {
	given := credential(request)
	if given == "" {
		return nil, "", errUnauthorized
	}
	trigger := &reins.Trigger{}
	err := r.store.Client.Get(ctx, client.ObjectKey{Namespace: request.PathValue("namespace"), Name: request.PathValue("trigger")}, trigger)
	if client.IgnoreNotFound(err) != nil {
		return nil, "", fmt.Errorf("reading the Trigger: %w", err)
	}
	if trigger.Spec.Alertmanager == nil || trigger.DeletionTimestamp != nil {
		return nil, "", errUnauthorized
	}
	token, err := r.token(ctx, trigger)
	if err != nil {
		return nil, "", errors.New("the Trigger's token cannot be read: see its status")
	}
	// Hashes, so that the time taken does not depend on the token's length either.
	if a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token)); subtle.ConstantTimeCompare(a[:], b[:]) != 1 {
		return nil, "", errUnauthorized
	}
	return trigger, token, nil
}

func credential(request *http.Request) string {
	if _, password, ok := request.BasicAuth(); ok {
		return strings.TrimSpace(password)
	}
	if scheme, token, _ := strings.Cut(request.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func (r *Receiver) token(ctx context.Context, trigger *reins.Trigger) (string, error) {
	ref := trigger.Spec.Alertmanager.TokenSecretRef
	key := [...]string{trigger.Namespace, ref.Name, ref.Key}
	read, ok := r.tokens.Get(key)
	if !ok {
		read = sync.OnceValues(func() (string, error) {
			// Other requests share the answer, so this one's hanging up must not end the read.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
			defer cancel()
			return secret.Value(ctx, r.store.Live, trigger.Namespace, ref)
		})
		r.tokens.Add(key, read, tokenMemory)
	}
	return read.(func() (string, error))()
}
