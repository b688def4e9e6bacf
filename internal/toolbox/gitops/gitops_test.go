package gitops

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

func TestEachAddressOfARepositoryHasOneKey(t *testing.T) {
	for _, address := range []string{
		"https://GitHub.com/Acme/deploy.git", "https://user:token@github.com/acme/deploy/", "git@github.com:acme/deploy.git", "ssh://git@github.com:22/acme/deploy", "github.com/acme/deploy",
	} {
		NewWithT(t).Expect(RepositoryKey(address)).To(Equal("github.com/acme/deploy"), address)
	}
}

func TestAnApplicationWithSeveralSources(t *testing.T) {
	g := NewWithT(t)
	ownerWith := func(valuesRepository string) *Owner {
		var app application
		g.Expect(yaml.Unmarshal([]byte(`
spec:
  destination: {namespace: shop}
  syncPolicy: {automated: {enabled: false}}
  sources:
  - {repoURL: 'https://host/acme/deploy', path: chart, helm: {valueFiles: [values.yaml, $env/prod/web.yaml]}, kustomize: {replicas: [{name: web, count: '3'}]}}
  - {repoURL: '`+valuesRepository+`', ref: env}
status:
  sync: {status: OutOfSync, revisions: [cccccccccc, cccccccccc]}
  history: [{revisions: [aaaaaaaaaa, aaaaaaaaaa]}, {revisions: [bbbbbbbbbb, bbbbbbbbbb]}]
  conditions: [{type: OrphanedResourceWarning, message: minor}]`), &app)).To(Succeed())
		return app.owner(Claim{Application, "argocd", "web"})
	}
	owner := ownerWith("git@host:acme/deploy.git")
	g.Expect(owner.Summary()).To(Equal("OutOfSync; last synced commit bbbbbbbb; it syncs only when a person tells it to"))
	g.Expect(owner.Sources).To(HaveExactElements(And(HaveField("Helm.ValueFiles", []string{"values.yaml", "/prod/web.yaml"}), HaveField("Namespace", "shop"))))

	owner = ownerWith("https://host/acme/values")
	g.Expect(owner.Sources).To(BeEmpty())
	g.Expect(owner.NoSource).To(MatchError(ContainSubstring("not in the chart's own repository")))
}
