// Package fakeweb plays scripted http, https, ftp and ftps origins behind a forward
// proxy, and logs what they are asked. It asserts nothing and never dials out, so
// any host name and port can be scripted and no name is ever resolved.
//
// An FTP origin is reached by CONNECT, in passive mode, or by a GET of its URL.
// An ftps origin starts TLS at once on port 990, and after AUTH TLS on any other.
//
// Point an HTTP client at [Web.URL] as its proxy and make it trust [Web.CAPEM],
// or use [Web.Client]. [Web.Serve] scripts a URL, and [Web.Handle] makes any
// [http.Handler] an origin. All methods are safe for concurrent use.
//
// # FTP
//
// A transfer is one entry of the log. A scripted status becomes a reply as follows:
//
//	scripted    FTP's reply                             logged
//	2xx         the body, then 226; with Cut, 426       200
//	429, 5xx    451                                     503
//	any other   550                                     404
//
// A URL that ends in "/" is a folder, and its body is the listing. Any login works. PASV
// names 192.0.2.21, and the client may send its CONNECT there or to the origin's host.
//
// Do not script ftp and ftps on one host and port: a client that tries TLS everywhere
// would reach the wrong one. SIZE, MDTM and MLST are not implemented, since they would
// tell a client about a file and leave no entry in the log.
package fakeweb
