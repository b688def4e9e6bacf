package render

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/strvals"

	"reins.dev/reins/internal/text"
)

// Chart is how a chart was rendered.
type Chart struct {
	Folder string
	// ValueFiles are those in which a change would be deployed, the weakest first.
	ValueFiles []string
	// Values are what the templates saw, as JSON values.
	Values any
	// Templates is the text of the chart's own templates.
	Templates string
}

func (r *renderer) argoChart(ctx context.Context) error {
	options, folder := r.source.Helm, r.source.Path
	var files []string
	for _, name := range options.ValueFiles {
		if strings.Contains(name, "://") {
			return fmt.Errorf("the values file %q is remote or encrypted, and only plain files of the repository are read", name)
		}
		if !path.IsAbs(name) {
			name = path.Join(folder, name)
		}
		if name = Clean(name); r.tree.Has(name) || !options.IgnoreMissingValueFiles {
			files = append(files, name)
		}
	}
	values, err := r.readValues(files)
	if err != nil {
		return err
	}
	if options.ValuesObject != nil {
		options.Values = text.JSON(options.ValuesObject)
	}
	own, err := loader.LoadValues(strings.NewReader(options.Values))
	if err != nil {
		return fmt.Errorf("the owner's values: %w", err)
	}
	values = loader.MergeMaps(values, own)
	for _, parameter := range options.Parameters {
		parse := strvals.ParseInto
		if parameter.ForceString {
			parse = strvals.ParseIntoString
		}
		if !strings.HasPrefix(parameter.Value, "{") {
			parameter.Value = strings.ReplaceAll(strings.ReplaceAll(parameter.Value, `\,`, ","), ",", `\,`)
		}
		if err := parse(parameter.Name+"="+parameter.Value, values); err != nil {
			return fmt.Errorf("the owner's parameter %s: %w", parameter.Name, err)
		}
	}
	if len(options.FileParameters) > 0 {
		r.Incomplete = errors.New("the Application has fileParameters, which are not read")
	}
	chart, err := r.loadChart(folder)
	if err != nil {
		return err
	}
	if defaults := path.Join(folder, "values.yaml"); r.tree.Has(defaults) && !slices.Contains(files, defaults) {
		files = slices.Insert(files, 0, defaults)
	}
	r.Chart = &Chart{Folder: folder, ValueFiles: files}
	return r.install(ctx, chart, values, cmp.Or(options.ReleaseName, r.source.Application, "release-name"), r.source.Namespace)
}

// helmRelease adds the objects of the HelmRelease that the folder has rendered.
func (r *renderer) helmRelease(ctx context.Context) error {
	release := r.source.Release
	object := r.Objects[release.ID]
	if object == nil {
		return nil
	}
	if !release.ChartHere {
		r.Incomplete = fmt.Errorf("the chart of %s is not known to be in this repository and branch, and none is fetched", release.ID)
		return nil
	}
	var spec struct {
		ReleaseName, TargetNamespace string
		Chart                        struct {
			Spec struct {
				Chart, ReconcileStrategy string
				ValuesFiles              []string
			}
		}
		Values                    map[string]any
		ValuesFrom, PostRenderers []json.RawMessage
	}
	if err := json.Unmarshal([]byte(text.JSON(object.Object["spec"])), &spec); err != nil {
		return fmt.Errorf("%s: %w", release.ID, err)
	}
	if len(spec.ValuesFrom)+len(spec.PostRenderers) > 0 {
		r.Incomplete = fmt.Errorf("%s has valuesFrom or postRenderers, so Git alone does not say what it deploys", release.ID)
		return nil
	}
	r.Chart = &Chart{Folder: Clean(spec.Chart.Spec.Chart)}
	chart, err := r.loadChart(r.Chart.Folder)
	if err != nil {
		return err
	}
	var files []string
	for _, name := range spec.Chart.Spec.ValuesFiles {
		files = append(files, Clean(name))
	}
	if len(files) > 0 {
		if chart.Values, err = r.readValues(files); err != nil {
			return err
		}
	}
	// By default, Flux takes a change to these files only with a new version of the chart.
	if spec.Chart.Spec.ReconcileStrategy == "Revision" {
		r.Chart.ValueFiles = files
	}
	name := cmp.Or(spec.ReleaseName, strings.TrimPrefix(spec.TargetNamespace+"-"+release.Name, "-"))
	return r.install(ctx, chart, spec.Values, name, cmp.Or(spec.TargetNamespace, release.Namespace))
}

func (r *renderer) readValues(files []string) (map[string]any, error) {
	values := map[string]any{}
	for _, name := range files {
		content, err := r.read(name)
		if err = cmp.Or(err, CheckPlain(name, content)); err != nil {
			return nil, err
		}
		more, err := loader.LoadValues(strings.NewReader(content))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		values = loader.MergeMaps(values, more)
	}
	return values, nil
}

// loadChart reads a chart, and the dependencies that it has under charts/ or names by file://. parents keeps those from looping.
func (r *renderer) loadChart(folder string, parents ...string) (*helmchart.Chart, error) {
	var files []*archive.BufferedFile
	for _, name := range r.tree.Under(folder) {
		relative := strings.TrimPrefix(name, folder+"/")
		// The values of other environments often lie beside the chart, and are no part of this one.
		if strings.HasPrefix(relative, ".") || strings.Contains(relative, "/.") || IsOtherValues(relative) {
			continue
		}
		content, err := r.read(name)
		if err != nil {
			return nil, err
		}
		files = append(files, &archive.BufferedFile{Name: relative, Data: []byte(strings.TrimPrefix(content, "\ufeff"))})
	}
	chart, err := loader.LoadFiles(files)
	if err != nil {
		return nil, fmt.Errorf("the chart in %s: %w", folder, err)
	}
	for _, wanted := range chart.Metadata.Dependencies {
		if slices.ContainsFunc(chart.Dependencies(), func(c *helmchart.Chart) bool { return c.Name() == wanted.Name }) {
			continue
		}
		relative, local := strings.CutPrefix(wanted.Repository, "file://")
		if !local || slices.Contains(parents, folder) {
			return nil, fmt.Errorf("the chart depends on %s, which is not in the repository, and none is fetched", wanted.Name)
		}
		dependency, err := r.loadChart(Clean(folder, relative), append(parents, folder)...)
		if err != nil {
			return nil, err
		}
		chart.AddDependency(dependency)
	}
	return chart, nil
}

// IsOtherValues reports whether a name in a chart's folder is like values-prod.yaml.
func IsOtherValues(relative string) bool {
	return relative != "values.yaml" && strings.HasPrefix(relative, "values") && (path.Ext(relative) == ".yaml" || path.Ext(relative) == ".yml")
}

func (r *renderer) install(ctx context.Context, chart *helmchart.Chart, values map[string]any, name, namespace string) error {
	if values == nil {
		values = map[string]any{}
	}
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return err
	}
	top, err := commonutil.ToRenderValues(chart, values, common.ReleaseOptions{Name: name, Namespace: namespace, Revision: 1, IsInstall: true}, nil)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text.JSON(top["Values"])), &r.Chart.Values); err != nil {
		return err
	}
	for _, file := range chart.Templates {
		r.Chart.Templates += string(file.Data)
	}
	// With no client and no DNS, lookup and getHostByName return nothing.
	rendered, err := engine.Engine{CustomTemplateFuncs: steadyFuncs()}.RenderWithContext(ctx, chart, top)
	if err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(rendered)) {
		if strings.HasSuffix(file, "NOTES.txt") {
			continue
		}
		if err := r.add(rendered[file], namespace); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	return nil
}

// steadyFuncs take the place of those that give another result each time, so that two renderings can be compared.
func steadyFuncs() template.FuncMap {
	type certificate struct{ Cert, Key string }
	funcs := template.FuncMap{"now": func() time.Time { return time.Unix(0, 0).UTC() }, "randInt": func(least, _ int) int { return least }}
	for _, name := range []string{"randAlphaNum", "randAlpha", "randNumeric", "randAscii", "randBytes", "uuidv4", "genPrivateKey", "htpasswd", "bcrypt", "encryptAES", "shuffle"} {
		funcs[name] = func(...any) string { return "generated" }
	}
	for _, name := range []string{"genCA", "genCAWithKey", "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey"} {
		funcs[name] = func(...any) certificate { return certificate{"generated", "generated"} }
	}
	return funcs
}
