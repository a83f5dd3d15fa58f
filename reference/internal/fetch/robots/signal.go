package robots

import "strings"

// A Preference is a site's answer to one Content-Signal key.
type Preference uint8

// The answers, in the order in which one overrides another on the same line.
const (
	Unstated Preference = iota
	Yes
	No
)

// String returns "yes", "no" or "".
func (p Preference) String() string { return [...]string{Yes: "yes", No: "no"}[p] }

var preferences = map[string]Preference{
	"yes": Yes, "y": Yes, "true": Yes, "allow": Yes,
	"no": No, "n": No, "false": No, "disallow": No,
}

var signalKeys = [...]string{"search", "ai-input", "ai-train"}

// A Signal is the value of a Content-Signal line.
type Signal struct {
	// Path is the pattern that the line is limited to, if any.
	Path                     string
	Search, AIInput, AITrain Preference
}

// ParseSignal reads an optional path, then key=value pairs divided by commas,
// semicolons or spaces. It skips the pairs that it does not know.
func ParseSignal(value string) Signal {
	var s Signal
	if value = trim(value); IsPattern(value) {
		s.Path, value = cutSpace(value)
		s.Path = strings.TrimRight(s.Path, ",;")
	}
	// Between two "=" stand one pair's value and the next one's key.
	key := ""
	for between := range strings.SplitSeq(strings.ToLower(value), "=") {
		between = trim(between)
		answer := between
		if i := strings.IndexFunc(between, endsPair); i >= 0 {
			answer = between[:i]
		}
		if field := s.field(key); field != nil {
			*field = max(*field, preferences[strings.Trim(answer, `"'.`)])
		}
		key = between[len(strings.TrimRightFunc(between, isTokenChar)):]
	}
	return s
}

func endsPair(c rune) bool { return c == ',' || c == ';' || isSpace(c) }

func (s *Signal) field(key string) *Preference {
	switch key {
	case "search":
		return &s.Search
	case "ai-input":
		return &s.AIInput
	case "ai-train":
		return &s.AITrain
	}
	return nil
}

// String writes s as the value of a Content-Signal line.
func (s Signal) String() string {
	var pairs []string
	for _, key := range signalKeys {
		if p := *s.field(key); p != Unstated {
			pairs = append(pairs, key+"="+p.String())
		}
	}
	return strings.TrimSpace(s.Path + " " + strings.Join(pairs, ", "))
}
