package edit

import (
	"maps"
	"strings"

	"reins.dev/reins/internal/toolbox/gitops"
)

type files = map[string]string

// layout is a repository, a patch of its Deployment web, and the edit or the refusal that is right.
type layout struct {
	name   string
	files  files
	source gitops.Source
	// object is KIND/NAME, if it is not Deployment/web.
	object, patch string
	// edits has triples: a file, a text in it, and what takes the place of that text. No other byte may change.
	edits   []string
	refusal string
}

const web = `# The shop's front. 前端
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2   # two zones
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: shop/web:1.0
        args: [--port=80, --workers=2]
        env:
        - name: MODE
          value: "fast"
        # Slow disks need this.
        - name: TIMEOUT
          value: '2'
        resources:
          limits:
            memory: 128Mi
`

const memoryPatch = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: app
          resources:
            limits:
              memory: 256Mi # busy
`

const template = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicaCount }}
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      terminationGracePeriodSeconds: 30
      containers:
        - name: app
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          env:
            {{- range $name, $value := .Values.env }}
            - {name: {{ $name }}, value: {{ $value | quote }}}
            {{- end }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
`

const values = `replicaCount: 2
workers: 2
image:
  repository: shop/web
  # Defaults to appVersion.
  tag: ""
env:
  MODE: fast
resources: {}
  # limits:
  #   memory: 128Mi
`

const (
	chartFile = "apiVersion: v2\nname: web\nversion: 1.0.0\nappVersion: \"1.0\"\n"
	onBase    = "resources:\n- ../../base\n"
	prod      = "overlays/prod/kustomization.yaml"
	release   = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: shop}
spec:
  chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: shop}}}
  values:
    replicaCount: 4
`
	replicas3 = "spec: {replicas: 3}"
)

func inPod(spec string) string { return "spec: {template: {spec: {" + spec + "}}}" }

func inApp(fields string) string { return inPod("containers: [{name: app, " + fields + "}]") }

func with(base files, more ...string) files {
	all := files{}
	maps.Copy(all, base)
	for i := 0; i < len(more); i += 2 {
		all[more[i]] = more[i+1]
	}
	return all
}

func indent(text, by string) string {
	return by + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+by) + "\n"
}

func plain(content string) files { return files{"app/web.yaml": content} }

// overlays has a base that staging uses too.
func overlays(kustomization string, more ...string) files {
	return with(files{
		"base/web.yaml": web, "base/kustomization.yaml": "resources: [web.yaml]\n",
		"overlays/staging/kustomization.yaml": onBase, prod: onBase + kustomization,
	}, more...)
}

func chart(more ...string) files {
	return with(files{"chart/Chart.yaml": chartFile, "chart/values.yaml": values, "chart/templates/web.yaml": template}, more...)
}

func helm(valueFiles ...string) gitops.Source {
	return gitops.Source{Path: "chart", Helm: gitops.Helm{ReleaseName: "web", ValueFiles: valueFiles}}
}

var (
	inFolder    = gitops.Source{Path: "app"}
	inProd      = gitops.Source{Path: "overlays/prod"}
	fluxRelease = gitops.Source{Path: "app", Flux: true, Release: &gitops.Release{
		ID: gitops.ID{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease", Namespace: "shop", Name: "web"}, ChartHere: true,
	}}
	image11, memory512 = inApp("image: 'shop/web:1.1'"), inApp("resources: {limits: {memory: 512Mi}}")
	usesSettings       = strings.Replace(web, "        env:", "        envFrom: [{configMapRef: {name: settings}}]\n        env:", 1)
	twoContainers      = strings.Replace(web, "      containers:\n", "      initContainers:\n      - {name: migrate, image: shop/web:1.0}\n      containers:\n", 1)
)

var layouts = []layout{
	{name: "plain: a number with a comment", files: plain(web), source: inFolder, patch: replicas3, edits: []string{"app/web.yaml", "replicas: 2", "replicas: 3"}},
	{name: "plain: CRLF and a byte-order mark", files: plain("\ufeff" + strings.ReplaceAll(web, "\n", "\r\n")), source: inFolder,
		patch: inApp("resources: {limits: {cpu: 500m}}"), edits: []string{"app/web.yaml", "128Mi\r\n", "128Mi\r\n            cpu: 500m\r\n"}},
	{name: "plain: several documents, one with a like name", source: inFolder, patch: image11,
		files: plain("---\n" + strings.Replace(web, "name: web", "name: we", 1) + "---\n# empty\n---\n" + strings.Replace(web, "web:1.0", "web:0.9", 1) + "...\n"),
		edits: []string{"app/web.yaml", "web:0.9", "web:1.1"}},
	{name: "plain: a variable keeps its quotes", files: plain(web), source: inFolder, patch: inApp("env: [{name: TIMEOUT, value: '30'}, {name: MODE, value: safe}]"),
		edits: []string{"app/web.yaml", "'2'", "'30'", "app/web.yaml", `"fast"`, `"safe"`}},
	{name: "plain: a new variable", files: plain(web), source: inFolder, patch: inApp("env: [{name: DEBUG, value: 'no'}]"),
		edits: []string{"app/web.yaml", "'2'\n", "'2'\n        - name: DEBUG\n          value: \"no\"\n"}},
	{name: "plain: a variable is removed", files: plain(web), source: inFolder, patch: inApp("env: [{name: MODE, $patch: delete}]"),
		edits: []string{"app/web.yaml", "        - name: MODE\n          value: \"fast\"\n", ""}},
	{name: "plain: a field is removed", files: plain(web), source: inFolder, patch: inApp("resources: null"),
		edits: []string{"app/web.yaml", "        resources:\n          limits:\n            memory: 128Mi\n", ""}},
	{name: "plain: a list in brackets", files: plain(web), source: inFolder, patch: inApp("args: [--port=80, --workers=2, --quiet]"),
		edits: []string{"app/web.yaml", "--workers=2]", "--workers=2, --quiet]"}},
	{name: "plain: an alias leaves its anchor", source: inFolder, patch: memory512,
		files: plain(strings.Replace(web, "          limits:\n            memory: 128Mi", "          requests: {memory: &memory 128Mi}\n          limits:\n            memory: *memory", 1)),
		edits: []string{"app/web.yaml", "*memory", "512Mi"}},
	{name: "plain: a merge key", source: inFolder, patch: memory512,
		files: plain(strings.Replace(web, "          limits:\n            memory: 128Mi", "          requests: &small {memory: 128Mi}\n          limits:\n            <<: *small", 1)),
		edits: []string{"app/web.yaml", "*small\n", "*small\n            memory: 512Mi\n"}},
	{name: "plain: JSON in a List, in a folder below", source: gitops.Source{Path: "app", Directory: gitops.Directory{Recurse: true, Exclude: "{old/*,x}"}},
		object: "Service/web", patch: "spec: {ports: [{port: 80, targetPort: 8080}]}", edits: []string{"app/net/web.json", `"targetPort": 80`, `"targetPort": 8080`},
		files: files{"app/old/web.yaml": "{{ broken", "app/net/web.json": `{"apiVersion": "v1", "kind": "List", "items": [` + "\n" +
			`  {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"port": 80, "targetPort": 80}]}}]}`}},
	{name: "plain: a file in a ConfigMap", source: inFolder, object: "ConfigMap/settings", patch: `data: {app.ini: "[db]\npool = 20\n"}`,
		files: plain("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  app.ini: | # read at start\n      [db]\n      pool = 2\n"),
		edits: []string{"app/web.yaml", "pool = 2", "pool = 20"}},
	{name: "flux: a folder with no kustomization", files: files{"app/a/web.yaml": web, "app/.sops.yaml": "creation_rules: []"}, patch: replicas3,
		source: gitops.Source{Path: "./app/", Flux: true, Kustomize: gitops.Kustomize{Namespace: "shop"}}, edits: []string{"app/a/web.yaml", "replicas: 2", "replicas: 3"}},

	{name: "kustomize: the root of the repository", files: files{"web.yaml": web, "kustomization.yml": "resources: [web.yaml]"}, patch: memory512,
		edits: []string{"web.yaml", "128Mi", "512Mi"}},
	{name: "kustomize: a base with one overlay", files: overlays("", "overlays/staging/kustomization.yaml", "resources: []"), source: inProd, patch: memory512,
		edits: []string{"base/web.yaml", "128Mi", "512Mi"}},
	{name: "kustomize: images", files: overlays("images:\n- name: shop/web\n  newTag: \"1.0.7\" # release\n"), source: inProd, patch: image11,
		edits: []string{prod, `"1.0.7"`, `"1.1"`}},
	{name: "kustomize: a new entry in images", files: overlays(""), source: inProd, patch: image11,
		edits: []string{prod, onBase, onBase + "images:\n  - name: shop/web\n    newTag: \"1.1\"\n"}},
	{name: "kustomize: an image's name and tag", files: overlays("images:\n- {name: shop/web, newName: mirror:5000/web, newTag: v1}\n"), source: inProd,
		patch: inApp("image: 'other/web:v2'"), edits: []string{prod, "mirror:5000/web, newTag: v1", "other/web, newTag: v2"}},
	{name: "kustomize: a digest", files: overlays("images:\n- name: shop/web\n  digest: sha256:aa\n"), source: inProd, patch: inApp("image: 'shop/web@sha256:bb'"),
		edits: []string{prod, "sha256:aa", "sha256:bb"}},
	{name: "kustomize: one image in two containers", files: overlays("images: [{name: shop/web, newTag: v1}]\n", "base/web.yaml", twoContainers), source: inProd,
		patch: inPod("initContainers: [{name: migrate, image: 'shop/web:v2'}], containers: [{name: app, image: 'shop/web:v2'}]"), edits: []string{prod, "v1", "v2"}},
	{name: "kustomize: replicas", files: overlays("replicas:\n- {name: web, count: 5}\n"), source: inProd, patch: replicas3, edits: []string{prod, "count: 5", "count: 3"}},
	{name: "kustomize: a new entry in replicas, under a prefix", files: overlays("namePrefix: prod-\n"), source: inProd, object: "Deployment/prod-web", patch: replicas3,
		edits: []string{prod, "prod-\n", "prod-\nreplicas:\n  - name: web\n    count: 3\n"}},
	{name: "kustomize: a patch in a file", files: overlays("patches:\n- path: memory.yaml\n", "overlays/prod/memory.yaml", memoryPatch), source: inProd, patch: memory512,
		edits: []string{"overlays/prod/memory.yaml", "256Mi", "512Mi"}},
	{name: "kustomize: a new field goes in the overlay's patch", files: overlays("patchesStrategicMerge: [memory.yaml]\n", "overlays/prod/memory.yaml", memoryPatch), source: inProd,
		patch: inApp("resources: {limits: {cpu: '1'}}"), edits: []string{"overlays/prod/memory.yaml", "# busy\n", "# busy\n              cpu: \"1\"\n"}},
	{name: "kustomize: the later of two patches", source: inProd, patch: memory512, edits: []string{"overlays/prod/b.yaml", "256Mi", "512Mi"},
		files: overlays("patches: [{path: a.yaml}, {path: b.yaml}]\n", "overlays/prod/a.yaml", memoryPatch, "overlays/prod/b.yaml", memoryPatch)},
	{name: "kustomize: an inline patch", files: overlays("patches:\n- patch: |-\n" + indent(memoryPatch, "    ")), source: inProd, patch: memory512, edits: []string{prod, "256Mi", "512Mi"}},
	{name: "kustomize: a JSON patch", source: inProd, patch: replicas3, edits: []string{prod, "value: 9", "value: 3"},
		files: overlays("patches:\n- target: {kind: Deployment}\n  patch: |\n    - op: replace\n      path: /spec/replicas\n      value: 9\n")},
	{name: "kustomize: a new patch spares the shared base", files: overlays(""), source: inProd, patch: memory512, edits: []string{prod, onBase, onBase +
		"patches:\n  - target:\n      kind: Deployment\n      name: web\n    patch: |-\n" + indent(strings.Replace(memoryPatch, "256Mi # busy", "512Mi", 1), "      ")}},
	{name: "kustomize: a new JSON patch for an item with no name", files: overlays(""), source: inProd, patch: inApp("args: [--port=80, --workers=8]"), edits: []string{prod, onBase, onBase +
		"patches:\n  - target:\n      kind: Deployment\n      name: web\n    patch: |-\n      - op: test\n        path: /spec/template/spec/containers/0/name\n        value: app\n" +
		"      - op: replace\n        path: /spec/template/spec/containers/0/args/1\n        value: --workers=8\n"}},
	{name: "kustomize: a component", source: inProd, patch: memory512, edits: []string{"big/memory.yaml", "256Mi", "512Mi"}, files: overlays("components: [../../big]\n",
		"big/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: memory.yaml}]\n", "big/memory.yaml", memoryPatch)},
	{name: "kustomize: a generator's literal", source: inProd, object: "ConfigMap/settings", patch: "data: {POOL: '20', NEW: x}",
		files: overlays("configMapGenerator:\n- name: settings\n  literals:\n  - POOL=2\n", "base/web.yaml", usesSettings), edits: []string{prod, "POOL=2\n", "POOL=20\n  - NEW=x\n"}},
	{name: "kustomize: a generator's env file", source: inProd, object: "ConfigMap/settings", patch: "data: {POOL: '20'}", edits: []string{"overlays/prod/.env", "\nPOOL=2", "\nPOOL=20"},
		files: overlays("configMapGenerator: [{name: settings, envs: [.env]}]\n", "base/web.yaml", usesSettings, "overlays/prod/.env", "# 池\nSPOOL=2\nPOOL=2\n")},
	{name: "kustomize: a generator's whole file", source: inProd, object: "ConfigMap/settings", patch: `data: {app.ini: "pool = 20\n"}`, edits: []string{"overlays/prod/app.ini", "2", "20"},
		files: overlays("configMapGenerator: [{name: settings, files: [app.ini]}]\n", "base/web.yaml", usesSettings, "overlays/prod/app.ini", "pool = 2\n")},
	{name: "kustomize: the source of a replacement", source: inProd, patch: inApp("env: [{name: MODE, value: safe}]"), refusal: "also sets data.mode of ConfigMap source",
		files: overlays("- source.yaml\nreplacements:\n- source: {kind: ConfigMap, name: source, fieldPath: data.mode}\n  targets:\n  - select: {kind: Deployment}\n"+
			"    fieldPaths: ['spec.template.spec.containers.[name=app].env.[name=MODE].value']\n",
			"overlays/prod/source.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: source}, data: {mode: slow}}")},

	{name: "helm: the chart's own values", files: chart(), source: helm(), patch: replicas3, edits: []string{"chart/values.yaml", "replicaCount: 2", "replicaCount: 3"}},
	{name: "helm: a tag that defaults to appVersion", files: chart(), source: helm(), patch: image11, edits: []string{"chart/values.yaml", `tag: ""`, `tag: "1.1"`}},
	{name: "helm: empty resources", files: chart(), source: helm(), patch: memory512, edits: []string{"chart/values.yaml", "resources: {}\n", "resources:\n  limits:\n    memory: 512Mi\n"}},
	{name: "helm: an environment's file", files: chart("chart/values-prod.yaml", "image: {tag: v7}\n"), source: helm("values-prod.yaml"), patch: image11,
		edits: []string{"chart/values-prod.yaml", "v7", `"1.1"`}},
	{name: "helm: a default is overridden, not edited", files: chart("env/prod.yaml", "# Production\n"), source: helm("../env/prod.yaml"), patch: replicas3,
		edits: []string{"env/prod.yaml", "\n", "\nreplicaCount: 3\n"}},
	{name: "helm: a common file is spared", files: chart("env/common.yaml", "replicaCount: 5\n", "env/prod.yaml", "workers: 5\n"), source: helm("/env/common.yaml", "/env/prod.yaml"),
		patch: replicas3, edits: []string{"env/prod.yaml", "\n", "\nreplicaCount: 3\n"}},
	{name: "helm: an image's repository and tag", files: chart("chart/values-prod.yaml", "image:\n  tag: v7\n"), source: helm("values-prod.yaml"), patch: inApp("image: 'mirror/web:v8'"),
		edits: []string{"chart/values-prod.yaml", "v7\n", "v8\n  repository: mirror/web\n"}},
	{name: "helm: variables as a mapping", files: chart(), source: helm(), patch: inApp("env: [{name: MODE, value: safe}, {name: POOL, value: '2'}]"),
		edits: []string{"chart/values.yaml", "MODE: fast\n", "MODE: safe\n  POOL: \"2\"\n"}},
	{name: "helm: a default is removed by null", files: chart("env/prod.yaml", "workers: 5\n"), source: helm("/env/prod.yaml"), patch: inApp("env: [{name: MODE, $patch: delete}]"),
		edits: []string{"env/prod.yaml", "\n", "\nenv:\n  MODE: null\n"}},
	{name: "helm: a value with no default", files: chart(), source: helm(), patch: "spec: {template: {metadata: {annotations: {example.com/scrape: 'true'}}}}",
		edits: []string{"chart/values.yaml", "resources: {}\n", "resources: {}\npodAnnotations:\n  example.com/scrape: \"true\"\n"}},
	{name: "helm: a subchart", source: gitops.Source{Path: "all", Helm: gitops.Helm{ReleaseName: "web"}}, patch: replicas3, edits: []string{"all/values.yaml", "7", "3"},
		files: chart("all/Chart.yaml", "apiVersion: v2\nname: all\nversion: 1.0.0\ndependencies: [{name: web, version: 1.0.0, repository: 'file://../chart'}]\n", "all/values.yaml", "web:\n  replicaCount: 7\n")},
	{name: "helm: a checksum and a random Secret", source: helm(), object: "ConfigMap/settings", patch: `data: {app.ini: "workers = 8\n"}`, edits: []string{"chart/values.yaml", "workers: 2", "workers: 8"},
		files: chart("chart/templates/settings.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata:\n  app.ini: |\n    workers = {{ .Values.workers }}\n",
			"chart/templates/key.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key: {{ randAlphaNum 20 | quote }} }}",
			"chart/templates/web.yaml", strings.Replace(template, "      {{- with .Values.podA",
				"      annotations: {checksum/settings: {{ include (print $.Template.BasePath \"/settings.yaml\") . | sha256sum }} }\n      {{- with .Values.podA", 1))},
	{name: "flux: the values of a HelmRelease", files: chart("app/release.yaml", release), source: fluxRelease, patch: "spec: {replicas: 3, template: {spec: {containers: [{name: app, image: 'shop/web:v2'}]}}}",
		edits: []string{"app/release.yaml", "replicaCount: 4\n", "replicaCount: 3\n    image:\n      tag: v2\n"}},

	{name: "refused: a value in a template", files: chart(), source: helm(), patch: inPod("terminationGracePeriodSeconds: 60"), refusal: "templates are not edited"},
	{name: "refused: an anchor that sets more", source: inFolder, patch: inApp("resources: {requests: {memory: 64Mi}}"), refusal: "also sets spec.template.spec.containers[app].resources.limits.memory",
		files: plain(strings.Replace(web, "          limits:\n            memory: 128Mi", "          requests: {memory: &memory 128Mi}\n          limits:\n            memory: *memory", 1))},
	{name: "refused: a parameter of the Application", files: chart(), patch: replicas3, refusal: "it is set in the spec of the Argo CD Application",
		source: gitops.Source{Path: "chart", Application: "web", Helm: gitops.Helm{Parameters: []gitops.Parameter{{Name: "replicaCount", Value: "2"}}}}},
	{name: "refused: an image that Argo CD overrides", source: inProd, patch: image11, refusal: "or in overlays/prod/.argocd-source.yaml",
		files: overlays("images: [{name: shop/web, newName: mirror/web, newTag: v1}]\n", "overlays/prod/.argocd-source.yaml", "kustomize: {images: ['shop/web=mirror/web:v1']}")},
	{name: "refused: image automation", files: overlays("images:\n- name: shop/web\n  newTag: v1 # {\"$imagepolicy\": \"shop:web:tag\"}\n"), source: inProd, patch: image11, refusal: "image automation"},
	{name: "refused: a variable of Flux", files: plain(strings.Replace(web, "128Mi", "${memory}", 1)), source: gitops.Source{Path: "app", Flux: true, Substitutes: true}, patch: memory512, refusal: "postBuild"},
	{name: "refused: an autoscaler", source: inFolder, patch: replicas3, refusal: "HorizontalPodAutoscaler auto",
		files: plain(web + "---\n{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: auto}, spec: {scaleTargetRef: {kind: Deployment, name: web}}}\n")},
	{name: "refused: SOPS", files: plain(web + "sops:\n  mac: ENC[AES256_GCM,data:AAAA,type:str]\n"), source: inFolder, patch: replicas3, refusal: "app/web.yaml is encrypted with SOPS"},
	{name: "refused: git-crypt", files: overlays("", "base/web.yaml", "\x00GITCRYPT\x00"), source: inProd, refusal: "encrypted with git-crypt"},
	{name: "refused: a remote base", files: overlays("- http://127.0.0.1:1/team/base.git//app\n"), source: inProd, refusal: "is not fetched"},
	{name: "refused: a plugin", source: inProd, refusal: "external plugins disabled", files: overlays("generators: [ksops.yaml]\n", "overlays/prod/ksops.yaml",
		"{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: k, annotations: {config.kubernetes.io/function: 'exec: {path: ksops}'}}}")},
	{name: "refused: a remote dependency", files: chart("chart/Chart.yaml", chartFile+"dependencies: [{name: db, version: 1.0.0, repository: 'oci://registry.invalid'}]\n"), source: helm(), refusal: "depends on db"},
	{name: "refused: a missing file", files: overlays("- gone.yaml\n"), source: inProd, refusal: "gone.yaml"},
	{name: "refused: a misspelt container", files: plain(web), source: inFolder, patch: inPod("containers: [{name: ap, args: [x]}]"), refusal: `no container "ap"`},
	{name: "refused: a misspelt field", files: plain(web), source: inFolder, patch: "spec: {replica: 3}", refusal: `unknown field "spec.replica"`},
	{name: "refused: another namespace", files: plain(web), source: inFolder, patch: "metadata: {namespace: bank}", refusal: "metadata.namespace of a Deployment cannot be changed"},
	{name: "refused: nothing to do", files: plain(web), source: inFolder, patch: "spec: {replicas: 2}", refusal: "already so"},
}
