package spec

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/onsi/ginkgo/v2"

	"github.com/nodionbot/conformance/spec/internal/cases/scenario"
	"github.com/nodionbot/conformance/spec/internal/drive/play"
	"github.com/nodionbot/conformance/spec/internal/drive/target"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/runner"
	"github.com/nodionbot/conformance/spec/internal/secret"
	"github.com/nodionbot/conformance/spec/internal/show/report"
	"github.com/nodionbot/conformance/spec/internal/suite"
)

// A session is what the specs of one container share.
type session struct {
	config  Config
	terms   outcome.Terms
	url     string
	secrets secret.Set
	runner  *runner.Runner
	ledger  *outcome.Ledger
	contact runner.Contact
	// ran holds the cases that Ginkgo's filters chose, and err what ended the run.
	ran []*scenario.Case
	err error
}

func (s *session) open(ctx context.Context) error {
	if s.config.Target == nil {
		return errors.New("spec.Config has no Target")
	}
	if err := s.terms.Demand(s.config.Require); err != nil {
		return fmt.Errorf("spec.Config.Require: %w", err)
	}
	s.url = s.config.Target()
	s.secrets.AddFrom(s.url)
	adapter, err := target.NewAdapter(s.url, 0)
	if err != nil {
		return err
	}
	ginkgo.DeferCleanup(adapter.Close)
	options := runner.Options{Options: play.Options{Profile: s.terms.Suite.Profile, Jobs: 1}, Secrets: &s.secrets}
	if s.runner, err = runner.New(ctx, adapter, options); err != nil {
		return err
	}
	ginkgo.DeferCleanup(s.runner.Close)
	s.ledger = outcome.NewLedger(s.terms, s.runner.Target())
	return s.runner.Preflight(ctx, s.terms.Suite.Cases)
}

func (s *session) outcomes(ctx context.Context, c *scenario.Case) outcome.Case {
	s.ran = append(s.ran, c)
	trial := outcome.Trial{Case: c, Why: outcome.Why{Reason: outcome.Unplayed}}
	if s.err == nil {
		trial, s.err = s.runner.Try(ctx, c)
	}
	s.contact.Note(trial)
	return s.ledger.Enter(trial)
}

func (s *session) conclude() {
	if s.ledger == nil {
		return // it could not be opened, and has said so
	}
	if s.contact.Err() != nil {
		s.ledger, s.err = outcome.NewLedger(s.terms, s.runner.Target()), s.contact.Err()
	}
	suite.Conclude(s.ledger.Close(s.ran, s.secrets.MaskError(s.err)))
}

func (s *session) explain(c outcome.Case) string {
	return report.Failure(c, s.terms, s.command())
}

// command is the start of the command that plays a case again.
func (s *session) command() string {
	command := "conformance run --target " + s.url
	if !secret.IsPlain(s.url) {
		command = `conformance run --target "$TARGET"`
	}
	if s.config.Policy != nil {
		command += " --policy " + cmp.Or(s.config.Policy.File(), "FILE")
	} else {
		command += " --profile " + s.terms.Suite.Profile.Name
	}
	if s.config.Token != "" {
		command += " --token " + s.config.Token
	}
	if s.config.Strict {
		command += " --strict"
	}
	if s.config.Fixtures != nil {
		command += " --fixtures DIR"
	}
	return command
}
