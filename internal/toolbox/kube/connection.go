package kube

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/toolbox/kube/diagnosis"
)

const probeTime = 3 * time.Second

type connectionArgs struct {
	scope
	From string `json:"from"`
	To   string `json:"to"`
	Port int32  `json:"port"`
}

// CheckConnection says why a workload cannot reach a Service.
var CheckConnection = reading(func(c *client, ctx context.Context, args connectionArgs) error {
	host, port, err := args.destination()
	if err != nil {
		return err
	}
	s := c.newSurvey()
	if s.Cluster.Namespaces, err = c.namespaces(ctx); err != nil {
		return err
	}
	from, err := s.readCaller(ctx, args.From, host)
	if err != nil {
		return err
	}
	to, inCluster := s.ServiceAt(host, c.namespace)
	if !inCluster {
		return fmt.Errorf("%q is no Service of this cluster, and only those are called; give NAME or NAME.NAMESPACE", host)
	}
	if err := c.checkTeam(to.Namespace); err != nil {
		return err
	}
	if _, exists := s.Cluster.Namespaces[to.Namespace]; !s.tried[to.Namespace] && (exists || s.Cluster.Namespaces == nil) {
		c.exploring = true
		if err := s.read(ctx, to.Namespace); err != nil {
			return err
		}
	}
	roots := []diagnosis.Ref{to}
	if from != nil {
		roots = append(roots, from.Ref)
	}
	s.investigate(ctx, roots)
	way := s.Walk(from, to, port, c.namespace)
	if len(way.Obstacles) == 0 {
		c.printf("The objects show nothing that would stop the connection.")
	}
	c.section("Obstacles", way.Obstacles)
	c.section("The way", way.Steps)
	if len(way.Probes) > 0 {
		c.section("Tried from this step's own pod, which a NetworkPolicy or a mesh may treat differently from the caller", try(ctx, to, way.Probes))
	}
	s.printGaps()
	return nil
})

// destination takes a Service as HOST, HOST:PORT, service/NAME or a URL.
func (a connectionArgs) destination() (host string, port int32, err error) {
	to := strings.ToLower(strings.TrimSpace(a.To))
	if prefix, rest, qualified := strings.Cut(to, "/"); qualified && slices.Contains(services.aliases, prefix) {
		to = rest
	}
	if !strings.Contains(to, "://") {
		to = "tcp://" + to
	}
	parsed, err := url.Parse(to)
	if err != nil || strings.Trim(parsed.Hostname(), ".") == "" {
		return "", 0, fmt.Errorf("to is %q; give a Service as NAME, NAME.NAMESPACE or NAME:PORT", a.To)
	}
	if a.Port != 0 || parsed.Port() == "" {
		return strings.Trim(parsed.Hostname(), "."), a.Port, nil
	}
	number, err := strconv.ParseUint(parsed.Port(), 10, 16)
	if err != nil {
		return "", 0, fmt.Errorf("%s is no port: the highest is 65535", parsed.Port())
	}
	return strings.Trim(parsed.Hostname(), "."), int32(number), nil
}

// readCaller reads the namespace that the connection starts in, and returns the workload that makes it, if one is named.
func (s *survey) readCaller(ctx context.Context, name, host string) (*diagnosis.Workload, error) {
	if strings.TrimSpace(name) == "" {
		if s.namespace == everywhere && strings.Contains(host, ".") {
			s.namespace = s.home
		} else if s.namespace == everywhere {
			if err := s.enterNamespaceOf(ctx, host, []kind{services}); err != nil {
				return nil, err
			}
		}
		return nil, s.read(ctx, s.namespace)
	}
	subjects, err := s.readNamed(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, ref := range s.Neighbours(nil, subjects) {
		if w := s.Workload(ref); w != nil {
			return w, nil
		}
	}
	return nil, fmt.Errorf("from is %q, which has no pods; give a workload or a pod", name)
}

// try looks a Service up in DNS, and connects to each address. It sends nothing.
func try(ctx context.Context, service diagnosis.Ref, probes []diagnosis.Probe) []string {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	lines := make([]string, len(probes)+1)
	var group sync.WaitGroup
	group.Go(func() {
		name := service.Name + "." + service.Namespace + ".svc"
		addresses, err := net.DefaultResolver.LookupHost(ctx, name)
		lines[0] = "DNS: " + name + " is " + strings.Join(first(addresses, 4), ", ")
		if err != nil {
			lines[0] = "DNS FAILED: " + mask.Line(err.Error(), maxMessage)
		}
	})
	for i, probe := range probes {
		group.Go(func() {
			outcome := "connected"
			connection, err := new(net.Dialer).DialContext(ctx, "tcp", probe.Address)
			if failure, failed := errors.AsType[*net.OpError](err); failed {
				outcome = "FAILED, " + strings.TrimPrefix(failure.Err.Error(), "connect: ")
			} else if err == nil {
				_ = connection.Close() // Nothing was written.
			}
			lines[i+1] = "TCP to " + probe.Name + " at " + probe.Address + ": " + outcome
		})
	}
	group.Wait()
	return lines
}
