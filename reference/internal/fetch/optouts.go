package fetch

import (
	"context"
	"errors"

	"github.com/nodionbot/conformance/reference/internal/fetch/optout"
	"github.com/nodionbot/conformance/reference/internal/fetch/robotscache"
	"github.com/nodionbot/conformance/reference/internal/text/page"
	"github.com/nodionbot/conformance/spec/protocol"
)

// checkOptOuts refuses a page to which the site has objected in robots.txt.
func (f *Fetcher) checkOptOuts(h *hop) error {
	for _, o := range f.profile.OptOuts {
		if o.Refuses == nil {
			continue
		}
		if no := o.Refuses(f.visit(h, o, page.Page{})); no != nil {
			return refusal(no.Reason, no.Rule, cite(h, no.Line, no.Detail))
		}
	}
	return nil
}

// withholding returns the objection that covers h's response, which reads as p, or nil.
func (f *Fetcher) withholding(h *hop, p page.Page) *stop {
	for _, o := range f.profile.OptOuts {
		if o.Withholds == nil {
			continue
		}
		if no := o.Withholds(f.visit(h, o, p)); no != nil {
			return &stop{outcome: protocol.Withheld, reason: no.Reason, rule: no.Rule, detail: no.Detail}
		}
	}
	return nil
}

func (f *Fetcher) visit(h *hop, o *optout.OptOut, p page.Page) optout.Visit {
	return optout.Visit{
		Token: f.profile.token(), Use: f.profile.Use, Target: h.url.Target(),
		Robots: h.rules.File, Group: h.group, SiteFile: h.siteFiles[o], Header: h.Response.Header, Page: p,
	}
}

// readSiteFiles gives h the files in which its origin may opt out, and reads those that are due.
// One that robots.txt forbids, or that is unreachable with no earlier copy, counts as absent.
func (f *Fetcher) readSiteFiles(ctx context.Context, h *hop) error {
	if len(f.siteFiles) == 0 || h.url.IsRobotsTxt() || h.url.IsFTP() {
		return nil
	}
	h.siteFiles = map[*optout.OptOut]optout.Parsed{}
	for o, cache := range f.siteFiles {
		if _, verdict := f.profile.judge(h.rules.File, o.SiteFile.Path); !verdict.Allowed {
			continue
		}
		url, err := h.url.Resolve(o.SiteFile.Path)
		if err != nil {
			return err
		}
		rules, err := cache.Get(ctx, url.Origin(), f.reader(kindSiteFile, url, h))
		if _, unreachable := errors.AsType[*robotscache.UnreachableError](err); err != nil && !unreachable {
			return err
		}
		h.siteFiles[o] = rules.File
	}
	return nil
}
