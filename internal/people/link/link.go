// Package link joins a Slack member to a Kubernetes user. The bot's code proves the one, and an admission policy the other.
package link

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	reins "reins.dev/reins/api/v1alpha1"
	"reins.dev/reins/internal/text"
)

// CodeLife is how long a code can be used.
const CodeLife = 10 * time.Minute

// A code is the member, the time when it expires, and the bot's signature on the two.
var codeForm = regexp.MustCompile(`^([A-Z0-9]{2,32})-([0-9]{1,12})-[0-9a-f]{32}$`)

// Key signs codes.
type Key string

// Code returns a new code for a member.
func (k Key) Code(member string, now time.Time) string { return k.sign(member, now.Add(CodeLife)) }

func (k Key) sign(member string, expires time.Time) string {
	claim := fmt.Sprintf("%s-%d", member, expires.Unix())
	mac := hmac.New(sha256.New, []byte(k))
	mac.Write([]byte("reins link " + claim))
	return fmt.Sprintf("%s-%x", claim, mac.Sum(nil)[:16])
}

// Signed reports whether a stored link was made in time, from a code that this key gave to its member.
func (k Key) Signed(link *reins.SlackLink) bool {
	_, expires, err := parse(link.Spec.Code)
	return err == nil && hmac.Equal([]byte(link.Spec.Code), []byte(k.sign(link.Spec.Member, expires))) &&
		link.Name == nameOf(link.Spec.Member, link.Spec.Code) && !link.CreationTimestamp.After(expires)
}

// New returns the link that a code makes for a user.
func New(code string, user authenticationv1.UserInfo, now time.Time) (*reins.SlackLink, error) {
	code = strings.TrimSpace(strings.TrimPrefix(code, "\ufeff"))
	member, expires, err := parse(code)
	if err != nil {
		return nil, err
	}
	if now.After(expires) {
		return nil, errors.New(`this code has expired; write "@Reins link" in Slack for another`)
	}
	return &reins.SlackLink{
		ObjectMeta: metav1.ObjectMeta{Name: nameOf(member, code)},
		Spec:       reins.SlackLinkSpec{Member: member, Code: code, User: reins.LinkedUser(user)},
	}, nil
}

// nameOf gives a code one name, so that it makes one link.
func nameOf(member, code string) string { return strings.ToLower(member) + "-" + text.Hash(code)[:16] }

func parse(code string) (member string, expires time.Time, err error) {
	parts := codeForm.FindStringSubmatch(code)
	if parts == nil {
		return "", expires, errors.New(`this is not a whole code; write "@Reins link" in Slack, and copy the command that it shows`)
	}
	seconds, err := strconv.ParseInt(parts[2], 10, 64)
	return parts[1], time.Unix(seconds, 0), err
}
