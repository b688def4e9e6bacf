package v1alpha1

import "k8s.io/apimachinery/pkg/runtime"

// Provider is the API that a model is served on.
// +kubebuilder:validation:Enum=OpenAI;AzureOpenAI;Anthropic
type Provider string

// The providers.
const (
	ProviderOpenAI      Provider = "OpenAI"
	ProviderAzureOpenAI Provider = "AzureOpenAI"
	ProviderAnthropic   Provider = "Anthropic"
)

// ReplyMode is how a model hands over its plan.
// +kubebuilder:validation:Enum=JSON;FunctionCalls
type ReplyMode string

// The reply modes.
const (
	ReplyJSON          ReplyMode = "JSON"
	ReplyFunctionCalls ReplyMode = "FunctionCalls"
)

// StructuredOutput is how a server is asked to hold a JSON reply to its format.
// +kubebuilder:validation:Enum=Schema;JSONObject;None
type StructuredOutput string

// The kinds of structured output.
const (
	StructuredSchema     StructuredOutput = "Schema"
	StructuredJSONObject StructuredOutput = "JSONObject"
	StructuredNone       StructuredOutput = "None"
)

// Decimal is a non-negative number written as a string, such as "0.25".
// +kubebuilder:validation:MaxLength=20
// +kubebuilder:validation:Pattern=`^[0-9]+(\.[0-9]+)?$`
type Decimal string

// Model says how to reach a model.
// +kubebuilder:validation:XValidation:rule="!has(self.provider) || self.provider != 'AzureOpenAI' || has(self.baseURL)",message="AzureOpenAI needs a baseURL"
type Model struct {
	// Provider is OpenAI (also for compatible servers), AzureOpenAI or Anthropic.
	// +kubebuilder:default=OpenAI
	// +optional
	Provider Provider `json:"provider,omitempty"`
	// Name is the model's name; on Azure, the deployment's.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`
	// BaseURL is the server's address. Unset means the provider's own.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^https?://[^/@ ]+(/[^ ]*)?$')",message="must be an http or https URL with no password in it"
	// +optional
	BaseURL string `json:"baseURL,omitempty"`
	// APIVersion selects Azure's dated API. Unset means its v1 API.
	// +kubebuilder:validation:MaxLength=64
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`
	// APIKeySecretRef holds the API key. Unset sends none.
	// +optional
	APIKeySecretRef *SecretKeyRef `json:"apiKeySecretRef,omitempty"`
	// CABundle holds PEM certificates to trust besides the system's.
	// +kubebuilder:validation:MaxLength=65536
	// +optional
	CABundle string `json:"caBundle,omitempty"`
	// Headers are added to each request.
	// +kubebuilder:validation:MaxItems=16
	// +listType=atomic
	// +optional
	Headers []Header `json:"headers,omitempty"`
	// ExtraBody holds fields to add to each request, such as temperature or reasoning_effort.
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	ExtraBody *runtime.RawExtension `json:"extraBody,omitempty"`
	// ContextWindow is how many tokens the server takes, prompt and reply together. Unset means what the server tells, up to
	// 128000; if it does not, 128000 for OpenAI, Azure, Anthropic and Gemini, and 32000 for others.
	// +kubebuilder:validation:Minimum=2000
	// +kubebuilder:validation:Maximum=10000000
	// +optional
	ContextWindow int32 `json:"contextWindow,omitempty"`
	// MaxOutputTokens caps a reply, including reasoning. Unset means a quarter of the window, up to 25000,
	// and twice as much after each reply that was cut off.
	// +kubebuilder:validation:Minimum=16
	// +optional
	MaxOutputTokens int32 `json:"maxOutputTokens,omitempty"`
	// MaxTokensField is the request field for that cap on an OpenAI-compatible server.
	// Unset means max_completion_tokens for OpenAI and Azure and max_tokens for others, or the other one if the server refuses it.
	// +kubebuilder:validation:Enum=max_tokens;max_completion_tokens
	// +optional
	MaxTokensField string `json:"maxTokensField,omitempty"`
	// ReplyMode is JSON, for a plan as one JSON reply, or FunctionCalls. Unset means JSON.
	// +optional
	ReplyMode ReplyMode `json:"replyMode,omitempty"`
	// StructuredOutput is Schema, JSONObject or None. Unset means the first of these that the server takes.
	// +optional
	StructuredOutput StructuredOutput `json:"structuredOutput,omitempty"`
	// Timeout bounds one call. Unset means 10m.
	// +optional
	Timeout Duration `json:"timeout,omitempty"`
	// Prices let Reins record cost. Unset records tokens only.
	// +optional
	Prices *Prices `json:"prices,omitempty"`
}

// Prices are per million tokens, in any one currency.
type Prices struct {
	// Input is the price of prompt tokens.
	Input Decimal `json:"input"`
	// Output is the price of reply tokens.
	Output Decimal `json:"output"`
	// CachedInput is the price of prompt tokens read from the cache. Unset means the input price.
	// +optional
	CachedInput Decimal `json:"cachedInput,omitempty"`
	// CacheWrite is the price of prompt tokens written to the cache. Unset means the input price.
	// +optional
	CacheWrite Decimal `json:"cacheWrite,omitempty"`
}
