package expr

import reins "reins.dev/reins/api/v1alpha1"

// AlertVars returns the variables alerts and alert, which is the first of them or an empty one.
func AlertVars(alerts []reins.Alert) Vars {
	all, first := make([]any, len(alerts)), alertValue(reins.Alert{})
	for i, alert := range alerts {
		all[i] = alertValue(alert)
	}
	if len(all) > 0 {
		first = all[0]
	}
	return Vars{"alerts": all, "alert": first}
}

func alertValue(alert reins.Alert) any {
	texts := func(in map[string]reins.AlertText) map[string]any {
		out := make(map[string]any, len(in))
		for name, value := range in {
			out[name] = string(value)
		}
		return out
	}
	return map[string]any{
		"status": alert.Status, "labels": texts(alert.Labels), "annotations": texts(alert.Annotations),
		"startsAt": alert.StartsAt, "generatorURL": alert.GeneratorURL, "fingerprint": alert.Fingerprint,
	}
}
