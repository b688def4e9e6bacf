package e2e_test

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/toolbox/mcp"
)

var _ = Describe("An MCP server that we did not write", Label("mcp"), func() {
	It("is imported, and called on stdio in the sandbox and over HTTP", func() {
		s := newSpace()
		program := filepath.Join(GinkgoT().TempDir(), "everything")
		build := exec.Command("go", "build", "-ldflags=-s -w", "-o", program, "github.com/modelcontextprotocol/go-sdk/examples/server/everything")
		build.Env = append(build.Environ(), "CGO_ENABLED=0")
		out, err := build.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), string(out))

		local := &url.URL{Scheme: "http", Host: vacantAddress("127.0.0.1")}
		launched(nil, program, "-http", local.Host)
		Eventually(func() error { _, err := mcp.Server{URL: local.String()}.List(ctx); return err }).Should(Succeed())

		const token = "mcp-token-value"
		proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(local) }}
		front := serve(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/program":
				http.ServeFile(w, r, program)
			case r.URL.Path == "/guarded" && r.Header.Get("Authorization") != "Bearer "+token:
				w.WriteHeader(http.StatusUnauthorized)
			default:
				proxy.ServeHTTP(w, r)
			}
		}))
		s.secretWith("mcp", "token", token)
		fromSecret := &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: "mcp"}, Key: "token"}}

		offered, err := mcp.Server{Command: []string{program}}.List(ctx)
		Expect(err).NotTo(HaveOccurred())
		for _, options := range []mcp.Options{
			// With no registry to take an image of the server, the pod downloads it.
			{
				Prefix: "stdio", Risk: reins.RiskLow, Sandbox: reins.Sandbox{Image: "busybox:1.35", Network: reins.NetworkOpen},
				MCP: reins.MCP{Command: reins.Command{"sh", "-ec", "wget -qO /tmp/server " + front + "/program; chmod +x /tmp/server; exec /tmp/server"}},
			},
			{
				Prefix: "http", Risk: reins.RiskLow, MCP: reins.MCP{URL: front + "/guarded", TokenEnv: "TOKEN"},
				Sandbox: reins.Sandbox{Env: []corev1.EnvVar{{Name: "TOKEN", ValueFrom: fromSecret}}},
			},
			{Prefix: "anonymous", Risk: reins.RiskLow, MCP: reins.MCP{URL: front + "/guarded"}},
			{MCP: reins.MCP{URL: front}},
		} {
			tools, err := mcp.Manifests(offered, options)
			Expect(tools, err).To(HaveLen(len(offered)))
			for _, tool := range tools {
				tool.Namespace = s.name
				Expect(cluster.Create(ctx, &tool)).To(Succeed())
			}
		}
		s.applyEdited("examples/mcp/tools.yaml", "http://everything:8080", front)
		s.toolbox()

		s.startPlan("calls",
			toolStep("stdio", "stdio-greet", `{"name": "世界"}`),
			toolStep("structured", "http-greet-structured", `{"name": "Ada"}`),
			toolStep("chained", "greet-http", `{"name": "{{ steps.structured.json.message }}"}`),
			toolStep("echo", "http-greet", `{"name": "`+token+`"}`),
			toolStep("sampling", "stdio-sample", `{}`))
		s.startPlan("refused", toolStep("call", "anonymous-greet", `{"name": "Ada"}`))
		s.startPlan("risky", toolStep("call", "mcp-greet", `{"name": "Ada"}`))

		outputs := s.toolOutputs("calls")
		Expect(outputs["stdio"]).To(Equal("ok: Hi 世界"))
		Expect(outputs["chained"]).To(Equal("ok: Hi Hi Ada"))
		Expect(outputs["echo"]).To(Equal("ok: Hi [masked]"))
		Expect(outputs["sampling"]).To(HavePrefix("exit 1: "), "a server gets no use of the model")
		Expect(s.toolOutputs("refused")["call"]).To(MatchRegexp(`^exit 77: .*check its token`))
		Expect(s.asks("risky", "call").Request.Risk).To(Equal(reins.RiskHigh))
	})
})
