// Command reins-slack is the bridge between Slack and tasks.
package main

import (
	"flag"
	"os"
	"strings"
	"time"

	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/yaml"

	"reins.dev/reins/internal/people/slack"
)

func main() {
	options := slack.Options{BotToken: strings.TrimSpace(os.Getenv("SLACK_BOT_TOKEN")), AppToken: strings.TrimSpace(os.Getenv("SLACK_APP_TOKEN"))}
	flag.Func("channels", "The channels, as a JSON list of id, namespaces and agent. Required.", func(value string) error {
		return yaml.UnmarshalStrict([]byte(value), &options.Channels)
	})
	flag.DurationVar(&options.LinkLife, "link-life", 7*24*time.Hour, "How long a Slack member stays linked to a Kubernetes user.")
	flag.StringVar(&options.APIURL, "api-url", "https://slack.com/api/", "Slack's Web API, with a slash at the end.")
	flag.StringVar(&options.Manager.Metrics.BindAddress, "metrics-bind-address", ":8080", "Where to serve metrics; 0 for nowhere.")
	flag.StringVar(&options.Manager.HealthProbeBindAddress, "health-probe-bind-address", ":8081", "Where to serve /healthz.")
	flag.Parse()
	logger := zap.New()
	log.SetLogger(logger)
	klog.SetLogger(logger)

	if err := slack.Run(signals.SetupSignalHandler(), config.GetConfigOrDie(), options); err != nil {
		logger.Error(err, "The bridge stopped")
		os.Exit(1)
	}
}
