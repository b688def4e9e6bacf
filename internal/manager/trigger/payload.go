// Package trigger turns alerts and schedules into tasks. Its only memory is the tasks themselves: each has a name
// that every replica derives alike, so the API server lets only the first create it.
package trigger

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/mask"
	"reins.dev/reins/internal/text"
)

const (
	maxBodyBytes = 8 << 20
	maxAlerts    = 20_000
	maxLabels    = 1000

	firing   = "firing"
	resolved = "resolved"
)

var errTooMany = fmt.Errorf("more than %d alerts; set max_alerts on the sender", maxAlerts)

// payload is what Alertmanager's and Grafana's webhooks have in common. The status at their top is left out:
// it describes only the alerts that were not truncated.
type payload struct {
	Alerts    alertList `json:"alerts"`
	Truncated int       `json:"truncatedAlerts"`
}

type alertList []sentAlert

// sentAlert is an alert as it arrives. A task does not keep its end.
type sentAlert struct {
	reins.Alert
	EndsAt string `json:"endsAt"`
}

// UnmarshalJSON stops at the first fault, so that a body of tiny elements cannot take many times its size in memory.
func (l *alertList) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, _ := decoder.Token(); token != json.Delim('[') {
		return errors.New("alerts must be a list")
	}
	for *l = (alertList{}); decoder.More(); {
		if len(*l) == maxAlerts {
			return errTooMany
		}
		alert, err := decodeAlert(decoder)
		if err != nil {
			return fmt.Errorf("alerts[%d]: %w", len(*l), err)
		}
		*l = append(*l, alert)
	}
	return nil
}

func decodeAlert(decoder *json.Decoder) (sentAlert, error) {
	alert := sentAlert{Alert: reins.Alert{Status: firing}}
	switch err := decoder.Decode(&alert); {
	case err != nil:
		return alert, err
	case alert.Status != firing && alert.Status != resolved:
		return alert, fmt.Errorf("status is %q, not firing or resolved", text.Clip(alert.Status, 40))
	case len(alert.Labels) == 0:
		return alert, errors.New("it has no labels")
	case len(alert.Labels)+len(alert.Annotations) > maxLabels:
		return alert, fmt.Errorf("it has more than %d labels and annotations", maxLabels)
	}
	return alert, nil
}

func parse(body []byte) (payload, error) {
	var p payload
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &p); err != nil {
		return p, err
	}
	if p.Alerts == nil {
		return p, errors.New("it has no list of alerts; send the default webhook payload")
	}
	return p, nil
}

// What a task keeps of its alerts. The counts and the length of a value are the schema's bounds.
const (
	keptAlerts     = 20
	keptBytes      = 64 << 10
	keptTexts      = 64
	keptTextsBytes = 12 << 10
	keptValueBytes = 4096
	keptNameBytes  = 256
	// maskedBytes leaves room for a credential that straddles the cut.
	maskedBytes = 32 << 10
)

// keep returns the first of the alerts, masked, and cut to what a task holds.
func keep(alerts []reins.Alert, masker *mask.Masker) []reins.Alert {
	clean := func(s string, limit int) string { return text.Clip(masker.String(text.Head(s, maskedBytes)), limit) }
	var kept []reins.Alert
	room := keptBytes
	for _, alert := range alerts[:min(len(alerts), keptAlerts)] {
		alert = reins.Alert{
			Status: alert.Status, Labels: keepTexts(alert.Labels, clean), Annotations: keepTexts(alert.Annotations, clean),
			StartsAt: clean(alert.StartsAt, 64), GeneratorURL: clean(alert.GeneratorURL, 2048), Fingerprint: clean(alert.Fingerprint, 64),
		}
		room -= len(text.JSON(alert))
		if room < 0 && len(kept) > 0 {
			break
		}
		kept = append(kept, alert)
	}
	return kept
}

// keepTexts takes the shortest first, since those are the ones that name things.
func keepTexts(texts map[string]reins.AlertText, clean func(string, int) string) map[string]reins.AlertText {
	names := slices.SortedFunc(maps.Keys(texts), func(a, b string) int {
		return cmp.Or(cmp.Compare(len(a)+len(texts[a]), len(b)+len(texts[b])), cmp.Compare(a, b))
	})
	kept := map[string]reins.AlertText{}
	room := keptTextsBytes
	for _, name := range names[:min(len(names), keptTexts)] {
		name, value := clean(name, keptNameBytes), clean(string(texts[name]), keptValueBytes)
		room -= len(name) + len(value)
		if room < 0 {
			break
		}
		kept[name] = reins.AlertText(value)
	}
	return kept
}
