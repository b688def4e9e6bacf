package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"slices"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"reins.dev/reins/test/harness"
)

// scrape returns one metric's series from all of the manager's replicas.
func (b *bench) scrape(ctx context.Context, name string) ([]*dto.Metric, error) {
	var pods corev1.PodList
	if err := b.List(ctx, &pods, client.InNamespace(harness.SystemNamespace), client.MatchingLabels{"app.kubernetes.io/name": "reins"}); err != nil {
		return nil, err
	}
	var series []*dto.Metric
	for _, pod := range pods.Items {
		if pod.DeletionTimestamp != nil {
			continue
		}
		page, err := b.Clientset.CoreV1().Pods(pod.Namespace).ProxyGet("http", pod.Name, "8080", "metrics", nil).DoRaw(ctx)
		if err != nil {
			return nil, fmt.Errorf("the metrics of %s: %w", pod.Name, err)
		}
		parser := expfmt.NewTextParser(model.UTF8Validation)
		families, err := parser.TextToMetricFamilies(bytes.NewReader(page))
		if err != nil {
			return nil, err
		}
		series = append(series, families[name].GetMetric()...)
	}
	if len(series) == 0 {
		return nil, fmt.Errorf("the manager has no metric %s", name)
	}
	return series, nil
}

// countWrites returns a function that gives the manager's API writes since now, refused ones included.
// The leader's renewals of its lease go on regardless of steps, and are left out.
func (b *bench) countWrites(ctx context.Context) (func() (float64, error), error) {
	total := func() (sum float64, err error) {
		series, err := b.scrape(ctx, "rest_client_requests_total")
		for _, s := range series {
			if !slices.ContainsFunc(s.GetLabel(), func(l *dto.LabelPair) bool { return l.GetValue() == http.MethodGet }) {
				sum += s.GetCounter().GetValue()
			}
		}
		return sum, err
	}
	before, err := total()
	if err != nil {
		return nil, err
	}
	renewals, err := b.count(ctx, &coordinationv1.LeaseList{}, harness.SystemNamespace, watch.Modified)
	return func() (float64, error) {
		after, err := total()
		return after - before - float64(renewals.Load()), err
	}, err
}

// memory describes the larger replica's resident memory, which includes the pages of its program, and its heap.
func (b *bench) memory(ctx context.Context) (string, error) {
	var most [2]float64
	for i, name := range []string{"process_resident_memory_bytes", "go_memstats_heap_inuse_bytes"} {
		series, err := b.scrape(ctx, name)
		if err != nil {
			return "", err
		}
		for _, s := range series {
			most[i] = max(most[i], s.GetGauge().GetValue()/1e6)
		}
	}
	return fmt.Sprintf("%.0f MB resident, %.0f MB heap", most[0], most[1]), nil
}
