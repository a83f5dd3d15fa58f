package signature

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dunglas/httpsfv"
)

const directoryPath = "/.well-known/http-message-signatures-directory"

// Directory gives the address of the keys for a policy's agent, which is an origin or that address itself.
func Directory(agent string) string {
	if directory := resolve(agent, "directory"); directory != "" {
		return directory
	}
	return resolve(agent, "jwks_uri")
}

// resolve gives the identifier that a verifier derives from a member of Signature-Agent, or "" if it ignores the member.
func resolve(value string, discovery httpsfv.Token) string {
	u, err := url.Parse(value)
	if err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil {
		return ""
	}
	origin := "https://" + strings.TrimSuffix(strings.ToLower(u.Host), ":443")
	switch path := strings.TrimPrefix(u.EscapedPath(), "/"); {
	case discovery == "jwks_uri" || discovery == "cimd":
		return origin + "/" + path
	case discovery == "directory" && path == "" && !strings.ContainsAny(value, "?#"):
		return origin + directoryPath
	}
	return ""
}

func leadsTo(directory string) func(httpsfv.Member) bool {
	return func(member httpsfv.Member) bool {
		item, _ := member.(httpsfv.Item)
		value, isText := item.Value.(string)
		if !isText {
			return false
		}
		discovery := httpsfv.Token("directory")
		if given, typed := item.Params.Get("type"); typed {
			discovery, _ = given.(httpsfv.Token)
		}
		return resolve(value, discovery) == directory
	}
}

// A Naming says how a signature names the place of its key.
type Naming int

const (
	// Unnamed covers nothing in Signature-Agent that leads there.
	Unnamed Naming = iota
	// ByWholeField covers the whole header, as earlier drafts had it, and that leads there.
	ByWholeField
	// ByMember covers a member of the dictionary that leads there. Its key need not be the
	// signature's label: in the draft's test vectors it is not, and a proxy may change a label.
	ByMember
)

// Names says how the signature names a directory, as [Directory] writes one.
func (s Signature) Names(header http.Header, directory string) Naming {
	lines := header.Values("Signature-Agent")
	members := map[string]httpsfv.Member{}
	var all []httpsfv.Member
	if dictionary, err := httpsfv.UnmarshalDictionary(lines); err == nil {
		for _, key := range dictionary.Names() {
			members[key], _ = dictionary.Get(key)
			all = append(all, members[key])
		}
	} else if bare, err := httpsfv.UnmarshalItem(lines); err == nil {
		all = append(all, bare)
	}
	naming := Unnamed
	for _, component := range s.input.Items {
		switch key, keyed := parameter[string](component.Params, "key"); {
		case component.Value != "signature-agent":
		case keyed && leadsTo(directory)(members[key]):
			return ByMember
		case !keyed && slices.ContainsFunc(all, leadsTo(directory)):
			naming = ByWholeField
		}
	}
	return naming
}
