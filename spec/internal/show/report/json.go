package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/nodionbot/conformance/internal/textfile"
	"github.com/nodionbot/conformance/spec/internal/judge/outcome"
	"github.com/nodionbot/conformance/spec/internal/rule"
)

const (
	// version rises when a field is removed or changes its meaning.
	version = 1
	// maxFileBytes is many times what the built-in cases give.
	maxFileBytes = 256 << 20
)

// JSON writes the report for programs.
func JSON(w io.Writer, r *Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Read reads what [JSON] wrote, in this version of the format or an older one.
func Read(file io.Reader) (*Report, error) {
	data, err := io.ReadAll(io.LimitReader(textfile.NewReader(file), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("a report may be %d MiB at most", maxFileBytes>>20)
	}
	// A field of the wrong type stops no other, so a newer file still gives its version.
	var r Report
	err = json.Unmarshal(data, &r)
	if r.Version > version {
		return nil, fmt.Errorf("the report is of version %d, and this program reads up to version %d; use a newer one", r.Version, version)
	}
	if err == nil {
		err = r.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("not a report of `conformance run --json`: %w", err)
	}
	r.migrate()
	return &r, nil
}

func (r *Report) validate() error {
	if r.Version < 1 || !slices.Contains([]outcome.Verdict{outcome.Pass, outcome.Fail, outcome.NoVerdict}, r.Verdict) {
		return errors.New(`"version" or "verdict" is missing`)
	}
	for _, c := range r.Cases {
		broken := c.Status == outcome.Failed || c.Status == outcome.Warned
		if !broken && c.Status != outcome.Passed && c.Status != outcome.Skipped {
			return fmt.Errorf("case %.80q has the status %.40q", c.ID, c.Status)
		}
		if c.Level != rule.Must && c.Level != rule.Should {
			return fmt.Errorf("case %.80q has the level %.40q", c.ID, c.Level)
		}
		if broken != (len(c.Broken) > 0) {
			return fmt.Errorf(`the "status" and "broken" of case %.80q disagree`, c.ID)
		}
	}
	return nil
}
