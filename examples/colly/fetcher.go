package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/nodionbot/conformance/spec/protocol"
)

// A fetcher is one collector. It adds no check and no conversion of its own.
type fetcher struct {
	collector *colly.Collector
	transport *http.Transport
}

// The keys under which a call's context notes how far it got.
const (
	sentKey     = "sent"
	responseKey = "response"
)

func newFetcher(config protocol.InstanceConfig) (*fetcher, error) {
	userAgent, known := map[string]string{
		"nodionbot": "NodionBot/1.0 (+https://nodion.com/bot)",
		"rfc9309":   cmp.Or(config.Token, "NodionBot") + "/1.0",
	}[cmp.Or(config.Profile, "nodionbot")]
	if !known {
		return nil, fmt.Errorf("unknown profile %q", config.Profile)
	}
	proxy, err := url.Parse(config.Proxy)
	if err != nil || proxy.Host == "" {
		return nil, errors.New(`"proxy" is not a URL`)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(config.CAPEM))
	transport := &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: &tls.Config{RootCAs: roots}}

	c := colly.NewCollector(colly.UserAgent(userAgent), colly.AllowURLRevisit(), colly.ParseHTTPErrorResponse())
	c.IgnoreRobotsTxt = false
	c.WithTransport(transport)
	if config.TimeoutMS > 0 {
		c.SetRequestTimeout(time.Duration(config.TimeoutMS) * time.Millisecond)
	}
	c.OnRequest(func(r *colly.Request) { r.Ctx.Put(sentKey, true) })
	c.OnResponse(func(r *colly.Response) { r.Ctx.Put(responseKey, r) })
	return &fetcher{collector: c, transport: transport}, nil
}

func (f *fetcher) fetch(address string) protocol.Result {
	ctx := colly.NewContext()
	err := f.collector.Request(http.MethodGet, address, nil, ctx, nil)
	switch r, answered := ctx.GetAny(responseKey).(*colly.Response); {
	case answered:
		return protocol.Result{Outcome: protocol.Delivered, URL: r.Request.URL.String(), Status: r.StatusCode, Text: string(r.Body)}
	case ctx.GetAny(sentKey) == nil:
		// The check of robots.txt is all that comes before the request.
		return protocol.Result{Outcome: protocol.Refused, Detail: fmt.Sprint(err)}
	default:
		return protocol.Result{Outcome: protocol.Failed, Detail: fmt.Sprint(err)}
	}
}
