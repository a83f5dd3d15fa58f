package accesslog

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// The names that a value has in the logs of Caddy, Traefik, Cloudflare, CloudFront
// and IIS, then in nginx's variables and their usual short forms. The first that a line has counts.
var (
	addrNames = strings.Fields(`request.client_ip request.remote_ip request.remote_addr clienthost clientaddr clientip c-ip
		remote_addr client_ip remote_ip ip client`)
	hostNames   = strings.Fields(`request.host requesthost clientrequesthost x-host-header cs-host host http_host vhost domain server_name`)
	urlNames    = strings.Fields(`request.uri requestpath clientrequesturi request_uri`)
	pathNames   = strings.Fields(`clientrequestpath cs-uri-stem uri url path`)
	queryNames  = strings.Fields(`cs-uri-query args query_string query`)
	statusNames = strings.Fields(`downstreamstatus edgeresponsestatus sc-status status status_code response_status`)
	agentNames  = strings.Fields(`request.headers.user-agent request_user-agent clientrequestuseragent cs(user-agent)
		http_user_agent user_agent useragent agent ua`)
	// CloudFront's own x-forwarded-for is left out: there, c-ip is the visitor's address.
	forwardedNames = strings.Fields(`request.headers.x-forwarded-for request_x-forwarded-for cs(x-forwarded-for)
		http_x_forwarded_for http_cf_connecting_ip x_forwarded_for forwarded_for xff`)
	timeNames = strings.Fields(`ts startutc edgestarttimestamp time_iso8601 time_local @timestamp timestamp time msec`)
)

// fields are the values of a line, by their names in lower case.
type fields map[string]string

// first returns the first value that is not blank, and whether the line has any of these fields.
func (f fields) first(names []string) (value string, present bool) {
	for _, name := range names {
		value, ok := f[name]
		if value != "" && value != "-" {
			return value, true
		}
		present = present || ok
	}
	return "", present
}

func (f fields) get(names []string) string {
	value, _ := f.first(names)
	return value
}

func (f fields) entry() (e Entry, ok bool) {
	e.Time, e.Addr, e.Host = f.get(timeNames), address(f.get(addrNames)), hostName(f.get(hostNames))
	if date := f["date"]; date != "" && f["time"] != "" && f["sc-status"] != "" {
		e.Time = date + " " + f["time"] + " UTC"
	}
	e.Forwarded = isForwarded(e.Addr, f.get(forwardedNames))
	e.UserAgent, e.Named = f.first(agentNames)
	if _, encoded := f["cs(user-agent)"]; encoded {
		// IIS writes a space as +, and CloudFront as %20 or %2520.
		if agent, err := url.QueryUnescape(strings.ReplaceAll(e.UserAgent, "%25", "%")); err == nil {
			e.UserAgent = agent
		}
	}

	whole, hasWhole := f.first(urlNames)
	path, hasPath := f.first(pathNames)
	request, hasRequest := f["request"]
	if strings.HasPrefix(request, "/") { // this log's "request" field holds a path, not a request line
		path, request = request, ""
	}
	if query := f.get(queryNames); query != "" && !strings.Contains(path, "?") {
		path += "?" + query
	}
	if _, cloudFront := f["x-edge-location"]; cloudFront {
		path = strings.ReplaceAll(path, "%25", "%") // CloudFront escapes the path a second time
	}
	_, requested := splitRequest(request)
	_, e.Target = splitURL(cmp.Or(whole, requested, path))

	code := f.get(statusNames)
	e.Status, ok = status(code)
	return e, (ok || code == "0") && (hasWhole || hasPath || hasRequest) // 0: the client left before the answer
}

func parseJSON(line string) (Entry, bool) {
	if !gjson.Valid(line) {
		return Entry{}, false
	}
	f := fields{}
	for key, value := range gjson.Parse(line).ForEach {
		if key.Str != "request" || !value.IsObject() {
			f[strings.ToLower(key.Str)] = value.String()
			continue
		}
		for key, value := range value.ForEach { // Caddy's
			if key.Str == "headers" {
				f["request.headers.user-agent"] = value.Get("User-Agent.0").String()
				f["request.headers.x-forwarded-for"] = value.Get("X-Forwarded-For.0").String()
			} else {
				f["request."+key.Str] = value.String()
			}
		}
	}
	return f.entry()
}

// w3cStart matches the date and time that begin a line of CloudFront or IIS.
var w3cStart = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[ \t]+(\d\d:\d\d:\d\d)[ \t]+\S+[ \t]+\S+[ \t]`)

var (
	cloudFrontColumns = strings.Fields(`date time x-edge-location sc-bytes c-ip cs-method cs(host) cs-uri-stem sc-status
		cs(referer) cs(user-agent) cs-uri-query cs(cookie) x-edge-result-type x-edge-request-id x-host-header`)
	iisColumns = strings.Fields(`date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip
		cs(user-agent) cs(referer) sc-status sc-substatus sc-win32-status time-taken`)
)

// defaultColumns guesses the columns of a line whose #Fields header is missing, as after grep or tail.
func defaultColumns(line string) []string {
	if strings.Contains(line, "\t") {
		return cloudFrontColumns
	}
	if strings.Count(line, " ") == len(iisColumns)-1 {
		return iisColumns
	}
	return nil
}

// parseW3C reads the extended log format of CloudFront and IIS.
func parseW3C(line string, columns []string) (Entry, bool) {
	if columns == nil {
		return Entry{}, false
	}
	values := strings.Fields(line)
	if len(values) < len(columns) {
		return Entry{}, false
	}
	f := make(fields, len(columns))
	for i, name := range columns {
		f[name] = values[i]
	}
	return f.entry()
}
