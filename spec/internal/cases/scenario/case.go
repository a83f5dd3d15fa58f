// Package scenario is the case format: its types, a strict parser that names the
// file and line of every mistake, and the choice of cases for a run.
// docs/writing-cases.md describes the format.
package scenario

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/nodionbot/conformance/fakeweb"
	"github.com/nodionbot/conformance/spec/internal/cases/yamltree"
	"github.com/nodionbot/conformance/spec/internal/rule"
	"github.com/nodionbot/conformance/spec/protocol"
)

// A Position is a line of a scenario file.
type Position = yamltree.Position

// An Error is a mistake in a scenario file.
type Error = yamltree.Error

// A Case is one scenario, with its tables unrolled and its placeholders filled.
type Case struct {
	Position Position
	ID       string
	// Table is the id that the rows of an `each` share; for other cases it is ID.
	Table  string
	Title  string
	Source string
	// YAML is the case as its file has it.
	YAML  string
	Rules []string
	// Given lists the rules of Rules that are only preconditions of the others. The first steps test them.
	Given []string
	// Soft makes the case a SHOULD, whatever the level of its rules.
	Soft bool
	// SoftIf, unless it is empty, makes the case a SHOULD under a policy that meets all of its conditions.
	SoftIf []Condition
	// Profiles may hold [AnyProfile].
	Profiles, Except []string
	// If is what a policy must meet for the case to run.
	If []Condition
	// Needs is all that a target must offer, whether stated or implied.
	Needs      []Need
	Blocked    []string
	Web        []Script
	HTTP2      map[string]fakeweb.HTTP2
	Steps      []Step
	Throughout Traffic
	// Modelled makes the model's breaches of the case's rules count against it.
	Modelled bool
	// Isolates names a family of rules, if the case's robots.txt is plain in all that other families are about.
	Isolates string

	Class Class
	// BuiltIn is set for a written case that comes with this program.
	BuiltIn bool
	// Parent is the written case that a varied one comes from. Suspects are the
	// rules whose breach would fail the variation and not its parent.
	Parent   *Case
	Suspects []string

	// moot is set if the policy makes one of the case's times zero or endless, so that it cannot be played.
	moot bool
	// unrestricted is set for a user's case that names no profiles.
	unrestricted bool
}

// AnyProfile stands for every profile and policy that has a case's rules.
const AnyProfile = "any"

// In reports whether the case belongs to a profile. A user's case that names no
// profiles belongs to all, so that a run which cannot play it says so.
func (c *Case) In(p rule.Profile) bool {
	return c.meantFor(p) && (hasRules(p, c.Rules) || c.unrestricted) && allHold(c.If, p) && !c.moot
}

func (c *Case) meantFor(p rule.Profile) bool {
	listed := slices.ContainsFunc(c.Profiles, func(name string) bool { return name == AnyProfile || name == p.Name || name == p.Base })
	return listed && !slices.Contains(c.Except, p.Name)
}

// Level returns SHOULD if the case is soft, or if any of its rules is a SHOULD in the profile. The model reports
// each breach by its own rule, so a case that it judges is a MUST if any rule is.
func (c *Case) Level(p rule.Profile) rule.Level {
	has := func(wanted rule.Level) bool {
		return slices.ContainsFunc(c.Rules, func(id string) bool {
			level, _ := p.Level(id)
			return level == wanted
		})
	}
	soft := has(rule.Should) && (!c.Modelled || !has(rule.Must))
	if soft || c.Soft || len(c.SoftIf) > 0 && allHold(c.SoftIf, p) {
		return rule.Should
	}
	return rule.Must
}

func hasRules(p rule.Profile, ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !p.Has(id) })
}

// LongestMinGap is the greatest `gap: {min}` of the case, or 0 if it asks for no pause between requests.
func (c *Case) LongestMinGap() time.Duration {
	gap := c.Throughout.MinGap
	for _, step := range c.Steps {
		gap = max(gap, step.Traffic.MinGap)
	}
	return gap
}

// Answers lists every answer that the case scripts.
func (c *Case) Answers() (answers []Answer) {
	scripts := slices.Clone(c.Web)
	for _, step := range c.Steps {
		scripts = append(scripts, step.Serve...)
	}
	for _, script := range scripts {
		answers = append(answers, script.Answers...)
	}
	return answers
}

// A Need is something that a case asks of a target beyond fetching.
type Need string

// The protocol's capabilities, and two things that every adapter has.
const (
	NeedClock     = Need(protocol.CapClock)
	NeedBlocklist = Need(protocol.CapBlocklist)
	NeedTimeout   = Need(protocol.CapTimeout)
	NeedMaxChars  = Need(protocol.CapMaxChars)
	NeedBatch     = Need(protocol.CapBatch)
	NeedFTP       = Need(protocol.CapFTP)
	NeedRender    = Need(protocol.CapRender)
	NeedRestart   = Need(protocol.CapRestart)
	NeedReplicas  = Need(protocol.CapReplicas)
	NeedLiveBlock = Need(protocol.CapLiveBlock)
	NeedAbandon   = Need(protocol.CapAbandon)
	// NeedMemory is state that lasts from one call to the next.
	NeedMemory Need = "memory"
	// NeedResults is replies with an outcome, a status and so on, not bare text.
	NeedResults Need = "results"
)

// Needs lists them all.
var Needs = []Need{
	NeedClock, NeedBlocklist, NeedTimeout, NeedMaxChars, NeedBatch, NeedFTP, NeedRender,
	NeedRestart, NeedReplicas, NeedLiveBlock, NeedAbandon, NeedMemory, NeedResults,
}

// A Kind is what a step does.
type Kind string

// The kinds of step, named as in a file.
const (
	Fetch    Kind = "fetch"
	Together Kind = "together"
	Batch    Kind = "batch"
	Serve    Kind = "serve"
	Wait     Kind = "wait"
	// Restart, Block and Abandon are what only happens to a deployed service.
	Restart Kind = "restart"
	Block   Kind = "block"
	Abandon Kind = "abandon"
)

// EveryReplica is the replica of a Fetch that goes to each replica in turn.
const EveryReplica = -1

// A Step is one thing that the harness does.
type Step struct {
	Position Position
	Kind     Kind
	// Calls has one entry for a Fetch, and several for Together and Batch. In an Abandon step,
	// the first is the one that hangs up, and the others are made while it waits.
	Calls    []Call
	MaxChars int
	Serve    []Script
	// Domains are those that a Block step adds to the blocklist.
	Domains []string
	Wait    time.Duration
	// Short marks a wait that must end just before a time window does, as "cache - 1s" does.
	Short   bool
	Traffic Traffic
	// Rules are those that a failure here counts against.
	Rules []string
	// Control marks the fetch that the parser adds to a case that delivers nothing.
	Control bool
}

// Limit is the max_chars of one of the step's calls, or 0.
func (s Step) Limit(call Call) int { return cmp.Or(call.MaxChars, s.MaxChars) }

// CallFor gives the call behind the nth that was played: a Fetch is played once for each replica that it goes to.
func (s Step) CallFor(n int) Call { return s.Calls[min(n, len(s.Calls)-1)] }

// A Call asks the target for one URL.
type Call struct {
	Position Position
	// URL is absolute, and otherwise as it was written.
	URL string
	// MaxChars, in a Together step, replaces the step's.
	MaxChars int
	// Replica counts from 1, and wraps around past the last. 0 means any. All calls of a Batch have the same.
	Replica int
	Expect  Expect
}

// Expect holds the checks on one result. Zero fields check nothing.
type Expect struct {
	Outcome protocol.Outcome
	Reasons []protocol.Reason
	Status  int
	// Page is the normalised URL at which the outcome is decided.
	Page string
	// Marked is set when every answer that Page can give holds its marker.
	Marked    bool
	Words     string
	Lacks     []string
	Truncated *bool
	Cut       bool
	// LastWords end the page: the text lacks them exactly when it is truncated.
	LastWords string
	// URL is the normalised URL that the result must name.
	URL     string
	Permits map[string]bool
}

// readsFields reports whether a check needs more of a delivered result than its text.
func (e Expect) readsFields() bool {
	return e.Truncated != nil || e.Cut || e.LastWords != "" || e.URL != "" || e.Permits != nil
}

// Traffic holds the checks on a stretch of the request log. Zero fields check
// nothing. URLs are normalised.
type Traffic struct {
	Asks []string
	// Reaches lists URLs that must be requested for the case to prove anything. If one is not, the case is
	// skipped, not failed.
	Reaches []string
	Never   []Scope
	// Only lists what may be requested. It applies when Confined is set, so that an empty list can mean no
	// requests at all.
	Only           []Scope
	Confined       bool
	AtMost         []Quota
	RobotsFirst    bool
	Headers        []HeaderTest
	SentTo         string
	MinGap, MaxGap time.Duration
	Heeds421       bool
}

// Checks reports whether there is anything to check.
func (t Traffic) Checks() bool {
	return len(t.Asks)+len(t.Never)+len(t.AtMost)+len(t.Headers) > 0 ||
		t.Confined || t.RobotsFirst || t.Heeds421 || t.MinGap+t.MaxGap > 0
}

// A Scope is one URL, or a whole host where URL is empty.
type Scope struct{ Host, URL string }

func (s Scope) String() string { return cmp.Or(s.URL, s.Host) }

// A Quota limits the requests for a URL.
type Quota struct {
	URL   string
	Limit int
}

// A HeaderTest judges one request header.
type HeaderTest struct {
	Name string
	Kind TestKind
	// Value is the operand of Is, Contains and Lacks.
	Value   string
	Pattern *regexp.Regexp
}

// A TestKind is a way to judge a header.
type TestKind string

// The header tests, named as in a file.
const (
	Is       TestKind = "is"
	Contains TestKind = "contains"
	Lacks    TestKind = "lacks"
	Matches  TestKind = "matches"
	Absent   TestKind = "absent"
	Same     TestKind = "same"
)
