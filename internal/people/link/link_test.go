package link_test

import (
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/people/link"
)

const key = link.Key("bot token")

var now = time.Unix(1_800_000_000, 0)

func TestSigned(t *testing.T) {
	made := func(code string) *reins.SlackLink {
		made, err := link.New(code, authenticationv1.UserInfo{Username: "sam"}, now)
		if err != nil {
			t.Fatal(err)
		}
		made.CreationTimestamp.Time = now
		return made
	}
	code := key.Code("U1", now)
	for name, change := range map[string]func(*reins.SlackLink){
		"":                    func(*reins.SlackLink) {},
		"another member":      func(l *reins.SlackLink) { l.Spec.Member = "U2" },
		"a second use":        func(l *reins.SlackLink) { l.Name += "-again" },
		"too late":            func(l *reins.SlackLink) { l.CreationTimestamp.Time = now.Add(link.CodeLife + time.Second) },
		"another bot":         func(l *reins.SlackLink) { *l = *made(link.Key("other").Code("U1", now)) },
		"a changed member":    func(l *reins.SlackLink) { *l = *made(strings.Replace(code, "U1", "U2", 1)) },
		"a changed last time": func(l *reins.SlackLink) { *l = *made(strings.Replace(code, "-18", "-19", 1)) },
	} {
		l := made("\ufeff " + code + "\r\n")
		if change(l); key.Signed(l) != (name == "") {
			t.Errorf("%q: got %v", name, name != "")
		}
	}
}

func TestNewSaysWhatIsWrongWithACode(t *testing.T) {
	for code, want := range map[string]string{
		"": "not a whole code", key.Code("U1", now)[:30]: "not a whole code", key.Code("U1", now.Add(-time.Hour)): "expired",
	} {
		if _, err := link.New(code, authenticationv1.UserInfo{}, now); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", code, err, want)
		}
	}
}
