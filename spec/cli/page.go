package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/spec/internal/show/ownerpage"
)

var pageFormats = map[string]func(*ownerpage.Page, io.Writer) error{"markdown": (*ownerpage.Page).Markdown, "html": (*ownerpage.Page).HTML}

type pageCommand struct {
	query          queryFlags
	report, format string
}

func newPageCommand() *cobra.Command {
	c := &pageCommand{}
	cmd := &cobra.Command{
		Use:   "page",
		Short: "Print a bot's public page for site owners",
		Long: `Print a bot's public page for site owners: who it is, how to shut it out, how soon
a change counts, and whom to write to. Each example on it is a case that 'run' plays.`,
		Example: `  conformance page --policy bot.yaml > bot.md
  conformance run --policy bot.yaml --target http://127.0.0.1:8080 --json report.json
  conformance page --policy bot.yaml --report report.json --format html > bot.html`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	c.query.registerProfile(cmd)
	cmd.Flags().StringVar(&c.report, "report", "", "show whether each promise held in the run that wrote this JSON `FILE`")
	cmd.Flags().StringVar(&c.format, "format", "markdown", "the `FORMAT`: markdown or html")
	complete(cmd, "format", func() []string { return []string{"markdown", "html"} })
	return cmd
}

func (c *pageCommand) run(cmd *cobra.Command) error {
	write, known := pageFormats[strings.ToLower(c.format)]
	if !known {
		return fmt.Errorf("--format is markdown or html, not %q", c.format)
	}
	query, err := c.query.resolve()
	if err != nil {
		return err
	}
	suite, err := query.Select()
	if err != nil {
		return err
	}
	page := ownerpage.New(suite)
	c.query.warn(append(suite.Warnings, page.Warnings...))
	if cmd.Flags().Changed("report") {
		r, err := readReport(c.report)
		if err != nil {
			return err
		}
		if err := page.AddOutcomes(r, suite.Profile); err != nil {
			return fmt.Errorf("%s: %w", c.report, err)
		}
	}
	return write(page, cmd.OutOrStdout())
}
