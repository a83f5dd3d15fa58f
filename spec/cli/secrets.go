package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/secret"
)

// mayHoldCredentials names the flags whose values are free text about the target.
var mayHoldCredentials = []string{"target", "exec", "mcp", "mcp-args", "start", "http", "http-body"}

// noteSecrets adds the credentials that the command line, the --config file and the environment seem to hold.
func (f *targetFlags) noteSecrets(cmd *cobra.Command, secrets *secret.Set) {
	secrets.AddEnvironment()
	for _, value := range f.config.file.Secrets {
		secrets.Add(value)
	}
	if service := f.config.file.Service; service != nil {
		for _, text := range freeTextOf(service) {
			secrets.AddFrom(text)
		}
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		for _, value := range valuesOf(flag) {
			if name, sent, _ := strings.Cut(value, ":"); flag.Name == "http-header" && !secret.IsHarmlessHeader(strings.TrimSpace(name)) {
				secrets.Add(sent)
			} else if slices.Contains(mayHoldCredentials, flag.Name) {
				secrets.AddFrom(value)
			}
		}
	})
}

// freeTextOf gives a service's commands, URLs and bodies.
func freeTextOf(service *target.ServiceOptions) []string {
	texts, endpoints := []string{service.Setup.Line}, []*target.Endpoint{&service.Fetch, service.Batch}
	for _, backend := range service.Backends {
		texts = append(texts, backend.Script.Line)
	}
	if block := service.Block; block != nil {
		texts, endpoints = append(texts, block.Run.Line), append(endpoints, block.Call)
	}
	for _, e := range endpoints {
		if e != nil {
			body, _ := json.Marshal(e.Body) // it was read as JSON or YAML
			texts = append(texts, e.URL, string(body))
		}
	}
	return texts
}
