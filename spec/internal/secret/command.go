package secret

import (
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

var (
	// plainWord is a flag with no value, a placeholder, a small number or a local address.
	plainWord = regexp.MustCompile(`^(-[A-Za-z]{1,4}\d?|--[a-z][a-z-]*|(--[a-z-]+=)?\{[a-z_.]+\}|\d{1,5}|(127\.0\.0\.1|localhost)?:(\d+|\{port\}))$`)
	plainPath = regexp.MustCompile(`^(/([a-z_-]{0,12}|v\d))*$`)
)

// IsPlain reports whether a command, a URL or a JSON body is made only of parts
// that are known to hold no credential.
func IsPlain(text string) bool {
	var body any
	if json.Unmarshal([]byte(text), &body) == nil {
		return isPlainJSON(body)
	}
	words := strings.Fields(text)
	for i, word := range words {
		if !isPlainWord(word) && (i > 0 || !isProgram(word)) || i > 0 && isFlagForCredential(words[i-1]) {
			return false
		}
	}
	return true
}

func isFlagForCredential(word string) bool {
	return strings.HasPrefix(word, "-") && IsCredentialName(word)
}

func isPlainWord(word string) bool {
	if u, err := url.Parse(word); err == nil && u.Host != "" {
		return u.User == nil && u.RawQuery == "" && u.Fragment == "" && plainPath.MatchString(u.Path)
	}
	_, err := os.Stat(word)
	return err == nil || plainWord.MatchString(word)
}

func isProgram(word string) bool {
	_, err := exec.LookPath(word)
	return err == nil
}

func isPlainJSON(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.HasPrefix(value, "{") && plainWord.MatchString(value)
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !isPlainJSON(item) })
	case map[string]any:
		for name, item := range value {
			if IsCredentialName(name) || !isPlainJSON(item) {
				return false
			}
		}
	}
	return true
}

var (
	// named finds NAME=VALUE, NAME: VALUE and --NAME VALUE anywhere, as in a command within a command.
	named = regexp.MustCompile(`([\w-]+)['"]?(?:\s*[=:]\s*|\s+)(?:'([^']*)'|"([^"]*)"|((?i:bearer +|basic +)?[^\s'"]+))`)
	// login finds the password of USER:PASSWORD in a URL, or after -u or --user.
	login = regexp.MustCompile(`(?://|-u *|--user[ =])['"]?[^\s:/@]*:([^\s'"@/]+)`)
)

// AddFrom notes what looks like a credential in a command, a URL or a JSON body.
func (s *Set) AddFrom(text string) {
	add := func(value string) {
		if !isPlainWord(value) {
			s.Add(value)
		}
	}
	// One value may hold the next name, as in -H 'Authorization: ...', so each search starts after the last name.
	for rest := text; named.MatchString(rest); rest = rest[named.FindStringSubmatchIndex(rest)[3]:] {
		if found := named.FindStringSubmatch(rest); IsCredentialName(found[1]) {
			add(found[2] + found[3] + found[4])
		}
	}
	for _, found := range login.FindAllStringSubmatch(text, -1) {
		add(found[1])
	}
	for _, word := range separators.Split(text, -1) {
		if _, err := os.Stat(word); err == nil {
			continue
		}
		for part := range strings.SplitSeq(word, "/") {
			if looksRandom(part) {
				s.Add(part)
			}
		}
	}
}

// AddEnvironment notes the variables that are called as credentials are, since a target inherits them.
func (s *Set) AddEnvironment() {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if IsCredentialName(name) && !isPlainWord(value) {
			s.Add(value)
		}
	}
}
