package protocol

// An Outcome says how a fetch ended.
type Outcome string

const (
	// Delivered means that the origin's answer reaches the client, whatever its status.
	Delivered Outcome = "delivered"
	// Refused means that policy stopped a request before it was sent, on any hop.
	Refused Outcome = "refused"
	// Withheld means that the page was fetched and none of its content reaches the client.
	Withheld Outcome = "withheld"
	// Failed means that there is no answer to pass on.
	Failed Outcome = "failed"
)

// A Reason says why a fetch was not delivered.
type Reason string

// Reasons for Refused.
const (
	RobotsDisallow    Reason = "robots_disallow"
	RobotsUnreachable Reason = "robots_unreachable"
	ContentSignal     Reason = "content_signal"
	DomainBlocked     Reason = "domain_blocked"
	AddressBlocked    Reason = "address_blocked"
	TooSoon           Reason = "too_soon"
)

// TDMReservation is a reason for Withheld.
const TDMReservation Reason = "tdm_reservation"

// ContentUsage is the reason for Refused where robots.txt has the preference, and for Withheld where a header has it.
const ContentUsage Reason = "content_usage"

// TrainingToken is the reason for Refused or Withheld where the group __usage_ai-training disallows the page.
const TrainingToken Reason = "training_token"

// NoAI is the reason for Withheld where a page's robots directives include noai.
const NoAI Reason = "noai"

// Reasons for Failed.
const (
	InvalidURL         Reason = "invalid_url"
	Network            Reason = "network"
	Timeout            Reason = "timeout"
	TooManyRedirects   Reason = "too_many_redirects"
	TooLarge           Reason = "too_large"
	UnsupportedContent Reason = "unsupported_content"
)

// Result is the reply to a fetch call. URL, Status, Text and Truncated are
// required only when the outcome is Delivered.
type Result struct {
	Outcome Outcome `json:"outcome"`
	// Reason is optional, and must be right where given.
	Reason Reason `json:"reason,omitempty"`
	// Detail explains Reason to a person.
	Detail string `json:"detail,omitempty"`
	// URL is the last hop's URL.
	URL       string `json:"url,omitempty"`
	Status    int    `json:"status,omitempty"`
	Text      string `json:"text"`
	Truncated bool   `json:"truncated"`
	// Permits is set by profiles with usage controls.
	Permits *Permits `json:"permits,omitempty"`
}

// Permits says what a site lets a crawler do with a delivered page.
type Permits struct {
	// Index allows listing the page in search.
	Index bool `json:"index"`
	// Snippet allows quoting it there.
	Snippet bool `json:"snippet"`
	// Follow allows following its links.
	Follow bool `json:"follow"`
	// AIInput allows grounding an AI answer in it.
	AIInput bool `json:"ai_input"`
	// AITrain allows training a model on it.
	AITrain bool `json:"ai_train"`
}
