// Package shared holds what reins-shared has besides the sets of Tools.
package shared

import _ "embed"

// Trigger is the manifest of the Trigger that routes alerts to teams.
//
//go:embed alerts.yaml
var Trigger []byte
