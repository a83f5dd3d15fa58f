// Package adapter serves the reference fetcher by adapter protocol v1, so that the
// harness can judge it. It has no authentication: keep it off open networks.
//
// It keeps up to 1,024 instances, and plays any policy and every built-in profile. Any
// bot other than NodionBot reaches only names under .test. The adapter of "nodionbot adapter"
// has the capability render if it finds Chromium; the one built into conformance never has.
//
// # FTP
//
// Under Google's profiles it also fetches ftp and ftps URLs, each in one anonymous
// session, with the same checks as any other URL:
//
//   - ftps means AUTH TLS, or TLS from the first byte on port 990. It covers the data
//     too, and never falls back to plain FTP.
//   - The data connection goes to the control connection's host, whatever PASV names.
//   - Reply 550 counts as status 404, 530 as 403, and any 4xx as 503. A transfer that
//     does not end in 226 was cut short.
//   - A folder gives its names, up to 1 MiB. A file may have 4 MiB.
//   - A path with an empty segment, or with an escaped slash, backslash or control character,
//     is invalid_url: it could name another file than the one that robots.txt allows.
//   - An HTTP redirect to FTP is not followed.
package adapter
