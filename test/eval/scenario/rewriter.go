package scenario

import (
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/client-go/util/cert"
)

var rewriterMark = regexp.MustCompile(`\$\{REWRITER:(\[.*?\])\}`)

// withRewriter fills in the webhooks of some manifests. It serves them on this host, with each patch in its URL.
func (site *Site) withRewriter(manifests string) (string, error) {
	if !rewriterMark.MatchString(manifests) {
		return manifests, nil
	}
	certificate, key, err := cert.GenerateSelfSignedCertKey(site.cluster.HostIP, nil, nil)
	if err != nil {
		return "", err
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return "", err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(site.cluster.ListenIP, "0"))
	if err != nil {
		return "", err
	}
	site.rewriter = &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(rewrite)}, TLS: &tls.Config{Certificates: []tls.Certificate{pair}}}
	site.rewriter.StartTLS()
	return rewriterMark.ReplaceAllStringFunc(manifests, func(mark string) string {
		patch := base64.RawURLEncoding.EncodeToString([]byte(rewriterMark.FindStringSubmatch(mark)[1]))
		return fmt.Sprintf("{url: %q, caBundle: %q}", "https://"+site.cluster.Advertise(listener.Addr().String())+"/"+patch, base64.StdEncoding.EncodeToString(certificate))
	}), nil
}

func rewrite(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	patch, err := base64.RawURLEncoding.DecodeString(r.URL.Path[1:])
	if err != nil || json.NewDecoder(r.Body).Decode(&review) != nil || review.Request == nil {
		http.Error(w, "this is no admission review", http.StatusBadRequest)
		return
	}
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true, Patch: patch, PatchType: new(admissionv1.PatchTypeJSONPatch)}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(review) // The API server reports a reply that broke off.
}

// podWebhook is the manifest of an admission webhook for the pods of one app in the task's namespace. The API server
// takes a moment to learn of it, so those pods belong in a later stage.
func podWebhook(kind, name, app, clientConfig string) string {
	return object("admissionregistration.k8s.io/v1", kind+"WebhookConfiguration", name+"-${HERE}", "", `webhooks: [{
  name: %s.example.com, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 3, clientConfig: %s,
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "${HERE}"}}, objectSelector: {matchLabels: {app: %s}},
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]`, name, clientConfig, app)
}
