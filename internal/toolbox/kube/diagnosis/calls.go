package diagnosis

import (
	"cmp"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// maxCalls bounds the Services that one workload is taken to call.
const maxCalls = 50

// address is a word that may be a host.
type address struct {
	host string
	port int32
	// sure is true where the text marks it as a host, as a URL does.
	sure bool
}

var (
	hostPattern = regexp.MustCompile(`(?i)(?:([a-z][a-z0-9+]*)://(?:[^/@\s]*@)?)?([a-z0-9](?:[a-z0-9._-]*[a-z0-9])?)(?::(\d{1,5})\b)?`)
	hostName    = regexp.MustCompile(`(?i)(^|[_.-])(host(name)?|addr(ess)?|server|endpoint|service|upstream|url|uri)s?$`)
	schemePorts = map[string]int32{"http": 80, "https": 443, "ws": 80, "wss": 443}
)

func addressesIn(s string) (all []address) {
	for _, match := range hostPattern.FindAllStringSubmatch(s, 2000) {
		port, _ := strconv.ParseUint(match[3], 10, 16)
		scheme := strings.ToLower(match[1])
		if scheme == "" || !slices.Contains([]string{"file", "unix", "s3", "gs", "sqlite"}, scheme) {
			all = append(all, address{strings.ToLower(match[2]), cmp.Or(int32(port), schemePorts[scheme]), scheme != ""})
		}
	}
	return all
}

// call is a Service that a workload is set up to call, or says that it cannot reach.
type call struct {
	address
	to Ref
	// source says where the address stands, such as "variable DB_HOST", or is empty if it is only in the log.
	source string
	// blamed is true if the workload's complaints name it, and byName if the workload must look it up in DNS.
	blamed, byName bool
}

// ServiceAt reads a host as a pod in the given namespace would. It returns false for one outside the cluster.
func (g *Graph) ServiceAt(host, namespace string) (Ref, bool) {
	if ip, err := netip.ParseAddr(host); err == nil {
		for _, n := range g.Namespaces {
			for _, service := range n.Services {
				if slices.Contains(service.Spec.ClusterIPs, ip.String()) {
					return service.Ref(), true
				}
			}
		}
		return Ref{}, false
	}
	parts := strings.Split(host, ".")
	if at := slices.Index(parts, "svc"); at >= 2 {
		return Ref{"Service", parts[at-1], parts[at-2]}, true
	}
	here := Ref{"Service", namespace, parts[len(parts)-1]}
	switch {
	case host == "localhost" || strings.Contains(host, "_") || host[0] <= '9' || len(parts) > 3:
		return Ref{}, false
	case len(parts) == 1:
		return here, true
	}
	there := Ref{"Service", parts[len(parts)-1], parts[len(parts)-2]}
	_, exists := g.Cluster.Namespaces[there.Namespace]
	_, public := publicsuffix.PublicSuffix(host)
	switch {
	case exists || g.Namespaces[there.Namespace] != nil:
		return there, true
	case len(parts) == 2 && g.Service(here) != nil && g.Service(here).Spec.ClusterIP == "None":
		return here, true // A pod behind a headless Service.
	}
	// Where namespaces cannot be listed, a name whose ending is no public domain is worth a try.
	return there, g.Cluster.Namespaces == nil && len(parts) == 2 && !public
}

// calls returns the Services that a workload depends on, as far as its settings and complaints tell.
func (g *Graph) calls(w *Workload) []*call {
	if w.Detail == nil {
		return nil
	}
	return w.Detail.calls
}

// Resolve works out which Services a workload calls. It must be called again when more namespaces have been read.
func (g *Graph) Resolve(w *Workload) {
	var all []*call
	add := func(a address, source string) *call {
		to, inCluster := g.ServiceAt(a.host, w.Namespace)
		service := g.Service(to)
		// A word counts only if it is a Service's name, is written as a host, or may be one in a namespace that is yet to be read.
		_, exists := g.Cluster.Namespaces[to.Namespace]
		unread := g.Namespaces[to.Namespace] == nil && (exists || source != "" && a.port != 0)
		if !inCluster || service == nil && !a.sure && !unread && !strings.Contains(a.host, ".svc") || service != nil && slices.Contains(w.Services, service) {
			return &call{}
		}
		if at := slices.IndexFunc(all, func(c *call) bool { return c.to == to && (c.port == a.port || source == "" || a.port == 0) }); at >= 0 {
			return all[at]
		}
		_, err := netip.ParseAddr(a.host)
		all = append(all, &call{address: a, to: to, source: source, byName: err != nil})
		return all[len(all)-1]
	}
	w.Detail.eachAddress(func(a address, source string) { add(a, source) })
	complaints := w.complaints()
	if refusal, refused := g.refusal(w); refused {
		complaints = append(complaints, refusal.Message)
	}
	for _, line := range complaints {
		for _, a := range addressesIn(line) {
			a.sure = a.sure || a.port != 0 && lookupTrouble.MatchString(line)
			add(a, "").blamed = true
		}
	}
	for _, c := range all {
		c.blamed = c.blamed || w.complainsOf(c.host)
	}
	// An error that names no Service may still be about one.
	if !slices.ContainsFunc(all, func(c *call) bool { return c.blamed }) && w.cannotConnect() {
		for _, c := range all {
			c.blamed = len(all) == 1 && !w.namesOutsideHost() || c.port != 0 && w.complainsOf(strconv.Itoa(int(c.port)))
		}
	}
	w.Detail.calls = all[:min(len(all), maxCalls)]
}

var outsideHost = regexp.MustCompile(`(?i)\b[a-z][a-z0-9-]*(\.[a-z0-9-]+)*\.[a-z]{2,}\b`)

func (w *Workload) namesOutsideHost() bool {
	return slices.ContainsFunc(w.complaints(), outsideHost.MatchString)
}

// eachAddress goes through the addresses in a pod's variables, arguments and mounted ConfigMaps.
func (d *Detail) eachAddress(visit func(address, string)) {
	inText := func(s, source string) {
		for _, a := range addressesIn(s) {
			if a.sure || a.port != 0 || strings.Contains(a.host, ".svc") {
				visit(a, source)
			}
		}
	}
	for _, container := range containers(&d.Spec) {
		env := d.environment(container)
		for _, v := range sortedValues(env) {
			source := "variable " + v.name
			found := addressesIn(v.value)
			suffix := hostName.FindStringIndex(v.name)
			if len(found) != 1 || suffix == nil && found[0].port < 80 || strings.ContainsAny(v.value, "/ $") {
				inText(v.value, source+inConfigMap(v))
				continue
			}
			if suffix == nil {
				suffix = []int{len(v.name)}
			}
			// A variable such as DB_HOST holds a bare host, and one such as DB_PORT beside it holds the port.
			a, port := found[0], env[strings.TrimPrefix(v.name[:suffix[0]]+"_PORT", "_")]
			a.sure = a.port != 0 || strings.Contains(strings.ToLower(v.name[suffix[0]:]), "host")
			if number, err := strconv.ParseUint(port.value, 10, 16); err == nil && a.port == 0 {
				a.port, source = int32(number), "variables "+v.name+" and "+port.name
			}
			visit(a, source+inConfigMap(v))
		}
		inText(strings.Join(slices.Concat(container.Command, container.Args), " "), "command")
	}
	_, mounted := ConfigMapsOf(&d.Spec)
	for _, name := range mounted {
		if configMap := d.ConfigMaps[name]; configMap != nil {
			for _, key := range slices.Sorted(maps.Keys(configMap.Data)) {
				inText(hostLine.ReplaceAllString(configMap.Data[key], "tcp://$1"), "file "+key+" of ConfigMap "+name)
			}
		}
	}
}

// hostLine matches a setting such as "host: db" in a configuration file.
var hostLine = regexp.MustCompile(`(?im)\b\w*host(?:name)?"?[ \t]*[:=][ \t]*["']?([a-z0-9][a-z0-9.:-]*)["',;]*[ \t\r]*$`)

func inConfigMap(v variable) string {
	if v.configMap == "" {
		return ""
	}
	return " in ConfigMap " + v.configMap
}
