package cli

import (
	"errors"
	"fmt"

	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

// advice says what to do about an error that only a hosted target gives, or is empty.
func (f *hostedFlags) advice(err error) string {
	switch {
	case errors.Is(err, play.ErrKeyRefused):
		return "Check the login: --http-header, or `headers` in a --config file."
	case errors.Is(err, play.ErrUnavailable):
		return "The service is down or overloaded, or the account's quota is used up. Try later, or lower --rate."
	case f.public == nil:
		return ""
	}
	record := fmt.Sprintf("The A record of *.%s must give this machine's public address, and so must any AAAA record.", f.public.Domain)
	ports := fmt.Sprintf("Port 80 must be open in each firewall, and arrive at %s (--listen-http).", f.public.HTTP)
	if f.public.Certificate != nil {
		ports += fmt.Sprintf(" So must port 443, at %s (--listen-https).", f.public.HTTPS)
	}
	switch {
	case errors.Is(err, runner.ErrWrongRecord):
		return record
	case errors.Is(err, runner.ErrClosedPort):
		return ports
	case errors.Is(err, runner.ErrBadCertificate):
		return "--tls-cert must come from a CA that the target trusts, and hold the whole chain, as fullchain.pem does."
	case errors.Is(err, runner.ErrNothingArrived), errors.Is(err, runner.ErrUnreached):
		return "Its reply does not tell why. Check the call itself, and from another network:\n" + record + "\n" + ports
	}
	return ""
}
