package model

import (
	"cmp"
	"net/url"
	"strings"

	reins "reins.dev/reins/api/v1alpha1"
)

const (
	// unknownWindow is assumed of a server that does not tell its own.
	unknownWindow = 32_000
	// hostedWindow is what the hosted vendors' current models all have. No more is used unless contextWindow says so,
	// because history that is never compacted soon uses up a task's tokens.
	hostedWindow = 128_000
	// reasoningRoom is what OpenAI advises for reasoning and reply together. Anthropic advises less.
	reasoningRoom = 25_000
)

// Vendor is a hosted service whose ways are known before the first call.
type Vendor int

// The vendors.
const (
	OtherVendor Vendor = iota
	OpenAI
	Anthropic
	Google
)

// VendorOf goes by a model's provider and address. Azure counts as OpenAI.
func VendorOf(m *reins.Model) Vendor {
	host := ""
	if address, err := url.Parse(m.BaseURL); err == nil {
		host = address.Hostname()
	}
	switch {
	case m.Provider == reins.ProviderAnthropic:
		return Anthropic
	case m.Provider == reins.ProviderAzureOpenAI, m.BaseURL == "", strings.HasSuffix("."+host, ".api.openai.com"):
		return OpenAI
	case strings.HasSuffix(host, ".googleapis.com"):
		return Google
	}
	return OtherVendor
}

// Room is how a model's context is shared between a prompt and its reply, in tokens.
type Room struct {
	Window int
	// Reply is the part of the window that no prompt may take.
	Reply int
	// chosen is the model's maxOutputTokens.
	chosen int
}

// RoomOf divides a model's context. learned is the window that a task has found the server to have, or zero.
func RoomOf(m *reins.Model, learned int32) Room {
	r := Room{Window: int(m.ContextWindow), chosen: int(m.MaxOutputTokens)}
	if r.Window == 0 {
		r.Window = unknownWindow
		if learned > 0 || VendorOf(m) != OtherVendor {
			r.Window = hostedWindow
		}
		r.Window = max(r.Window, 2*r.chosen)
	}
	if learned > 0 {
		r.Window = min(r.Window, int(learned))
	}
	r.Reply = min(cmp.Or(r.chosen, min(r.Window/4, reasoningRoom)), r.Window/2)
	return r
}

// Cap is the most that the reply to a prompt of some size may take. Unless maxOutputTokens is set, it doubles for
// each reply that has just been cut off.
func (r Room) Cap(prompt, cutOffs int) int32 {
	wanted := cmp.Or(r.chosen, r.Reply<<min(cutOffs, 4))
	return int32(max(min(wanted, r.Window-prompt), r.Reply)) //nolint:gosec // No more than maxOutputTokens or the window.
}
