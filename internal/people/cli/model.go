package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	reins "reins.dev/reins/api/v1alpha1"
)

// modelFlags name a model. The key comes from a file, since a command line is seen by every user of the machine.
type modelFlags struct {
	name, baseURL, keyFile string
	provider               choice
	window                 int32
}

func (m *modelFlags) add(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&m.name, "model", "", usage)
	m.provider.flag(cmd, "provider", "", "the model's API (default OpenAI, which includes compatible servers)",
		string(reins.ProviderOpenAI), string(reins.ProviderAzureOpenAI), string(reins.ProviderAnthropic))
	cmd.Flags().StringVar(&m.baseURL, "base-url", "", "the model server's address (default: the provider's own)")
	cmd.Flags().StringVar(&m.keyFile, "api-key-file", "", `a file that holds the API key, or "-" for stdin`)
	cmd.Flags().Int32Var(&m.window, "context-window", 0, "how many tokens the server takes (default: what it tells)")
}

func (m *modelFlags) given() bool {
	return m.name+m.baseURL+m.keyFile+m.provider.value != "" || m.window != 0
}

// over returns a model with the flags that were given set on it.
func (m *modelFlags) over(model reins.Model) *reins.Model {
	model.Name, model.BaseURL = cmp.Or(m.name, model.Name), cmp.Or(m.baseURL, model.BaseURL)
	model.Provider = cmp.Or(reins.Provider(m.provider.value), model.Provider, reins.ProviderOpenAI)
	model.ContextWindow = cmp.Or(m.window, model.ContextWindow)
	return &model
}
