package kube

import (
	"cmp"
	"fmt"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

func addBackend(route *diagnosis.Route, namespace, service, port string) {
	backend := diagnosis.Backend{Service: diagnosis.Ref{Kind: "Service", Namespace: cmp.Or(namespace, route.Namespace), Name: service}, Port: port}
	if !slices.Contains(route.Backends, backend) {
		route.Backends = append(route.Backends, backend)
	}
}

func keepIngress(n *diagnosis.Namespace, ingress *networkingv1.Ingress) {
	route := diagnosis.Route{Ref: diagnosis.RefTo("Ingress", ingress)}
	add := func(backend *networkingv1.IngressBackend) {
		// The AWS Load Balancer Controller takes this port name to mean an action that an annotation describes.
		if backend != nil && backend.Service != nil && backend.Service.Port.Name != "use-annotation" {
			addBackend(&route, "", backend.Service.Name, cmp.Or(backend.Service.Port.Name, fmt.Sprint(backend.Service.Port.Number)))
		}
	}
	add(ingress.Spec.DefaultBackend)
	for _, rule := range ingress.Spec.Rules {
		for _, path := range cmp.Or(rule.HTTP, &networkingv1.HTTPIngressRuleValue{}).Paths {
			add(&path.Backend)
		}
	}
	n.Routes = append(n.Routes, route)
	keepIfDeleted(n, "Ingress", ingress)
}

func keepHTTPRoute(n *diagnosis.Namespace, object *unstructured.Unstructured) {
	type rule struct {
		BackendRefs []struct {
			Kind      string `json:"kind"`
			Namespace string `json:"namespace"`
			Name      string `json:"name"`
			Port      int32  `json:"port"`
		} `json:"backendRefs"`
	}
	type parent struct {
		Conditions []metav1.Condition `json:"conditions"`
	}
	route := diagnosis.Route{Ref: diagnosis.RefTo("HTTPRoute", object)}
	for _, rule := range field[[]rule](object, "spec", "rules") {
		for _, backend := range rule.BackendRefs {
			if cmp.Or(backend.Kind, "Service") == "Service" {
				addBackend(&route, backend.Namespace, backend.Name, fmt.Sprint(backend.Port))
			}
		}
	}
	for _, parent := range field[[]parent](object, "status", "parents") {
		route.Conditions = append(route.Conditions, parent.Conditions...)
	}
	n.Routes = append(n.Routes, route)
}
