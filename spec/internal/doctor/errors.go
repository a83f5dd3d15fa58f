package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/protocol"
)

const errorsFix = `Answer a bad call with {"error": "..."}: 404 for an unknown instance, 400 for an unknown profile or a bad body.`

// errorReplies checks how an adapter answers bad calls. It only warns, since a run makes none.
func (d *doctor) errorReplies(ctx context.Context) (Finding, error) {
	var config protocol.InstanceConfig
	if _, err := d.with(ctx, func(c *protocol.InstanceConfig) { config = *c }, func(*play.Session) (Finding, error) { return Finding{}, nil }); err != nil {
		return Finding{}, err
	}
	config.Profile = "no-such-profile"
	unknownProfile, err := json.Marshal(config)
	if err != nil {
		return Finding{}, err
	}
	for _, bad := range []struct {
		what, method, path string
		body               []byte
		status             int
	}{
		{"an unknown instance", http.MethodDelete, "/v1/instances/no-such-instance", nil, http.StatusNotFound},
		{"an unknown profile", http.MethodPost, "/v1/instances", unknownProfile, http.StatusBadRequest},
		{"a body that is not JSON", http.MethodPost, "/v1/instances", []byte("{"), http.StatusBadRequest},
	} {
		status, body, err := d.adapter.Send(ctx, bad.method, bad.path, bad.body)
		var reply struct {
			protocol.ErrorReply
			protocol.Created
		}
		_ = json.Unmarshal(body, &reply) // leaves the fields empty
		if reply.ID != "" {
			// Delete an instance that was wrongly created, since the adapter may allow only one.
			_, _, _ = d.adapter.Send(ctx, http.MethodDelete, "/v1/instances/"+url.PathEscape(reply.ID), nil)
		}
		switch {
		case err != nil:
			return Finding{Status: Warned, Seen: fmt.Sprintf("%s got no reply: %v", bad.what, err), Fix: errorsFix}, nil
		case status != bad.status || reply.Error == "":
			return Finding{Status: Warned, Seen: fmt.Sprintf("%s got status %d and %.80q", bad.what, status, body), Fix: errorsFix}, nil
		}
	}
	return ok("bad calls get 4xx and a message"), nil
}
