package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/runner"
)

const callAdvice = "If it refused the call, see to its body and its login: `body` and `headers` in a --config file, or --http-body and --http-header."

// explain adds what the user can do about an error of the target. Call it before the clean-up.
func (f *targetFlags) explain(ctx context.Context, err error) error {
	if advice := f.advice(err); advice != "" {
		err = fmt.Errorf("%w\n%s", err, advice)
	}
	return f.start.Explain(ctx, err)
}

// advice says which flag to add or change after an error, or is empty.
func (f *targetFlags) advice(err error) string {
	if advice := f.hosted.advice(err); advice != "" {
		return advice
	}
	elsewhere := f.service != nil && f.start.Command == "" || target.IsURL(f.command.mcp)
	switch {
	case errors.Is(err, target.ErrProtocol):
		return "`conformance doctor --target URL` checks an adapter step by step, and says what to fix"
	case errors.Is(err, target.ErrHangs):
		return "If it is only slow, raise --call-timeout or lower --jobs"
	case errors.Is(err, runner.ErrDistrusts) && f.url != "":
		return `The adapter must trust the certificate in its instance's "ca_pem", for robots.txt too.
If the fetcher has no setting for that, run the adapter with --start and --intercept.`
	case errors.Is(err, runner.ErrUnreached) && elsewhere:
		return fmt.Sprintf("The service must send every request through the proxy at %s.\n%s", cmp.Or(f.advertise, f.listen), callAdvice)
	case errors.Is(err, runner.ErrUnreached) && f.service != nil:
		return callAdvice + "\nIf the service ignores http_proxy and https_proxy, add --intercept, or pass {proxy} to its proxy option."
	case errors.Is(err, runner.ErrDistrusts) && elsewhere:
		return "Make a CA with `conformance ca`, have the service trust it, and name it with --ca-cert and --ca-key."
	case errors.Is(err, runner.ErrNoText) && f.service != nil:
		return "`text` in a --config file, or --http-text, must lead to the page's text in the reply. For a crawler, add --crawl."
	case errors.Is(err, runner.ErrUnreached):
		return `Every request, robots.txt too, must reach the fake web: the host names exist nowhere else.
If the program ignores http_proxy and https_proxy, as Java does, and aiohttp without trust_env=True,
add --intercept, or pass {proxy} to its proxy option.`
	case errors.Is(err, runner.ErrDistrusts):
		return `The fake web's CA is in SSL_CERT_FILE, CURL_CA_BUNDLE, REQUESTS_CA_BUNDLE and NODE_EXTRA_CA_CERTS.
If the program ignores them, as Java and Chromium do, add --intercept, or pass {ca_file} to its option for trusted certificates.`
	case errors.Is(err, runner.ErrNoText):
		return `A command must print the page's text on standard output, as curl does, and wget with -O-.
For a crawler, add --crawl: it need print nothing.`
	}
	return ""
}
