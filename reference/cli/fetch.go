package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodionbot/conformance/reference/internal/fetch"
	"github.com/nodionbot/conformance/reference/internal/terminal"
	"github.com/nodionbot/conformance/spec/protocol"
)

type fetchCommand struct {
	bot     botFlags
	call    callFlags
	options fetch.Options
	json    bool
}

func newFetchCommand() *cobra.Command {
	var c fetchCommand
	cmd := &cobra.Command{
		Use:   "fetch [flags] URL...",
		Short: "Fetch pages as NodionBot and print their text",
		Long: `Fetch pages as NodionBot, or as the bot of --policy, and print their text.

The text goes to standard output, and what became of each URL to standard error.
The exit code is 0 if every page was delivered, whatever its status, 1 if any was
refused, withheld or failed, 2 if the command could not run, and 130 if it was interrupted.
Control characters in the text are spelled out.`,
		Example: `  nodionbot fetch https://example.com/
  nodionbot fetch --json https://example.com/a https://example.com/b
  nodionbot fetch --content main --links=false https://example.com/article
  nodionbot fetch --max-chars 2000 --offset 2000 https://example.com/long
  nodionbot fetch --allowed-domains example.com,example.org https://example.com/
  nodionbot fetch --allow-private http://localhost:8000/`,
		Args: atLeastOne("URL"),
		RunE: c.run,
	}
	c.bot.register(cmd)
	c.call.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&c.json, "json", false, "print one JSON result a line, with its time, hash, title, author and date")
	flags.IntVar(&c.options.MaxChars, "max-chars", fetch.DefaultMaxChars, "print at most `N` characters of each page")
	flags.IntVar(&c.options.Offset, "offset", 0, "skip the first `N` characters of each page")
	flags.StringVar(&c.options.RequestID, "request-id", "", "put `ID` into the results and the request log")
	return cmd
}

func (c *fetchCommand) run(cmd *cobra.Command, urls []string) error {
	if c.options.MaxChars <= 0 || c.options.Offset < 0 {
		return errors.New("--max-chars must be at least 1, and --offset at least 0")
	}
	if err := fetch.CheckRequestID(c.options.RequestID); err != nil {
		return fmt.Errorf("--request-id %w", err)
	}
	if err := c.call.apply(&c.options); err != nil {
		return err
	}
	return c.bot.use(cmd, func(config fetch.Config) error { return c.fetchAll(cmd, config, urls) })
}

func (c *fetchCommand) fetchAll(cmd *cobra.Command, config fetch.Config, urls []string) error {
	fetcher, err := fetch.New(config)
	if err != nil {
		return err
	}
	defer fetcher.Close()

	var answer error
	for batch := range slices.Chunk(urls, fetch.MaxBatch) {
		results, err := fetcher.Batch(cmd.Context(), batch, c.options)
		if err = errors.Join(err, context.Cause(cmd.Context())); err != nil {
			return err
		}
		for i, result := range results {
			if err := c.print(cmd, batch[i], result); err != nil {
				return err
			}
			if result.Outcome != protocol.Delivered {
				answer = errAnswerNo
			}
		}
	}
	return answer
}

func (c *fetchCommand) print(cmd *cobra.Command, url string, result fetch.Result) error {
	if c.json {
		return printJSON(cmd.OutOrStdout(), result)
	}
	say := func(format string, args ...any) {
		fmt.Fprintln(cmd.ErrOrStderr(), terminal.Line(fmt.Sprintf(format, args...)))
	}
	url = cmp.Or(result.URL, url)
	if result.Outcome != protocol.Delivered {
		cause := string(result.Reason)
		if result.Rule != "" {
			cause += ", rule " + result.Rule
		}
		say("%s: %s (%s)", url, result.Outcome, cause)
		say("  %s", result.Detail)
		if result.Reason == protocol.AddressBlocked {
			say("  --allow-private lifts this guard")
		}
		return nil
	}

	say("%s: delivered (status %d)", url, result.Status)
	if result.RetryAfter > 0 {
		say("  The site asks for a pause of %d seconds.", result.RetryAfter)
	}
	if result.Content == fetch.ContentMain && result.Title != "" {
		say("  Title: %s", result.Title)
	} else if result.Content == fetch.ContentAll && c.options.Content == fetch.ContentMain {
		say("  No main content was picked out, so this is all of the text:")
	}
	if result.Text != "" {
		if _, err := fmt.Fprintln(cmd.OutOrStdout(), strings.TrimSuffix(terminal.Text(result.Text), "\n")); err != nil {
			return err
		}
	}
	if result.Note != "" {
		say("  %s", result.Note)
	}
	if result.Truncated {
		say("  The text goes on at --offset %d.", result.NextOffset)
	}
	return nil
}
