package cli

import (
	"fmt"
	"net"
	"os"
	"strings"
)

const tokenVariable = "NODIONBOT_TOKEN"

// readToken returns the bearer token in the file at path or, with no path, in the
// environment. It is empty only if neither is given. No error quotes it.
func readToken(path string) (string, error) {
	source := "$" + tokenVariable
	token, given := os.LookupEnv(tokenVariable)
	if path != "" {
		text, err := readSavedText(path)
		if err != nil {
			return "", fmt.Errorf("--token-file: %w", err)
		}
		source, token, given = path, string(text), true
	}
	token = strings.TrimSpace(token)
	switch {
	case given && token == "":
		return "", fmt.Errorf("%s holds no token", source)
	case strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return "", fmt.Errorf("%s must hold the token alone: one word of printable ASCII", source)
	}
	return token, nil
}

func checkExposure(addr *net.TCPAddr, token string) error {
	if token == "" && !addr.IP.IsLoopback() {
		return fmt.Errorf("other hosts can reach %s, so it needs a bearer token: set $%s or give --token-file", addr, tokenVariable)
	}
	return nil
}
