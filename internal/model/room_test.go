package model

import (
	"testing"

	reins "reins.dev/reins/api/v1alpha1"
)

func TestRoom(t *testing.T) {
	const local = "http://llama:8080/v1"
	for name, test := range map[string]struct {
		model                 reins.Model
		learned               int32
		cutOffs               int
		window, reply, capped int
	}{
		"OpenAI":                         {window: 128_000, reply: 25_000, capped: 25_000},
		"OpenAI in a region":             {model: reins.Model{BaseURL: "https://eu.api.openai.com/v1"}, window: 128_000, reply: 25_000, capped: 25_000},
		"Gemini":                         {model: reins.Model{BaseURL: "https://generativelanguage.googleapis.com/v1beta/openai"}, window: 128_000, reply: 25_000, capped: 25_000},
		"a server that does not tell":    {model: reins.Model{BaseURL: local}, window: 32_000, reply: 8000, capped: 8000},
		"a small server":                 {model: reins.Model{BaseURL: local}, learned: 4096, window: 4096, reply: 1024, capped: 1024},
		"a huge server":                  {model: reins.Model{BaseURL: local}, learned: 1_000_000, window: 128_000, reply: 25_000, capped: 25_000},
		"a window that is set":           {model: reins.Model{ContextWindow: 400_000}, learned: 1_000_000, window: 400_000, reply: 25_000, capped: 25_000},
		"a window that proved too large": {model: reins.Model{ContextWindow: 400_000}, learned: 8000, window: 8000, reply: 2000, capped: 2000},
		"after a reply was cut off":      {cutOffs: 1, window: 128_000, reply: 25_000, capped: 50_000},
		"after two, in a small window":   {model: reins.Model{BaseURL: local}, cutOffs: 2, window: 32_000, reply: 8000, capped: 30_000},
		"a cap that is set stays":        {model: reins.Model{MaxOutputTokens: 500}, cutOffs: 2, window: 128_000, reply: 500, capped: 500},
		"a large cap implies a window":   {model: reins.Model{BaseURL: local, MaxOutputTokens: 64_000}, window: 128_000, reply: 64_000, capped: 64_000},
		"a cap of over half of a window": {model: reins.Model{ContextWindow: 32_000, MaxOutputTokens: 24_000}, window: 32_000, reply: 16_000, capped: 24_000},
	} {
		room := RoomOf(&test.model, test.learned)
		if capped := int(room.Cap(2000, test.cutOffs)); room.Window != test.window || room.Reply != test.reply || capped != test.capped {
			t.Errorf("%s: got %+v and a cap of %d", name, room, capped)
		}
	}
}
