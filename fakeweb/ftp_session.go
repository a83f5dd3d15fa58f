package fakeweb

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// An ftpSession is one control connection to an anonymous, read-only server
// (RFC 959), with passive transfers (RFC 2428) and TLS (RFC 4217).
type ftpSession struct {
	web        *Web
	host, port string
	conn       net.Conn
	lines      *bufio.Scanner

	secured   bool // the control connection has TLS, so the origin is ftps
	protected bool // the data connections use TLS too
	loggedIn  bool
	folder    string
	data      *dataPort // nil until the client asks for one
}

// fixedReplies answer the commands that change nothing here. SIZE and MDTM are
// left out on purpose: a client would learn of a file with no entry in the log.
var fixedReplies = map[string]string{
	"USER": "331 Any password will do.",
	"SYST": "215 UNIX Type: L8",
	"FEAT": "211-Features:\r\n EPSV\r\n PASV\r\n PBSZ\r\n PROT\r\n UTF8\r\n211 End",
	"NOOP": "200 OK.",
	"OPTS": "200 OK.",
	"TYPE": "200 Files are sent as they are.",
	"MODE": "200 OK.",
	"STRU": "200 OK.",
	"PBSZ": "200 PBSZ=0",
	"ABOR": "226 Nothing is being sent.",
}

// serveFTP returns when the client or the Web is gone.
func (w *Web) serveFTP(conn net.Conn, host, port string) {
	defer conn.Close()
	defer w.closeWithWeb(conn)()
	s := &ftpSession{web: w, host: host, port: port, conn: conn, lines: bufio.NewScanner(conn), folder: "/"}
	defer s.dropDataPort()
	if port == implicitPort {
		s.startTLS()
		s.protected = true
	}
	s.reply("220 Ready.")
	for s.lines.Scan() {
		verb, argument, _ := strings.Cut(s.lines.Text(), " ")
		s.obey(strings.ToUpper(verb), argument)
	}
}

func (s *ftpSession) reply(format string, args ...any) {
	_, _ = fmt.Fprintf(s.conn, format+"\r\n", args...) // the next read fails too
}

func (s *ftpSession) obey(verb, argument string) {
	if reply, fixed := fixedReplies[verb]; fixed {
		s.reply("%s", reply)
		return
	}
	switch verb {
	case "AUTH":
		s.authenticate(argument)
	case "PROT":
		s.protect(argument)
	case "PASS":
		s.loggedIn = true
		s.reply("230 Logged in.")
	case "PWD":
		s.reply(`257 "%s"`, strings.ReplaceAll(s.folder, `"`, `""`))
	case "CWD":
		s.folder = s.resolve(argument)
		s.reply("250 OK.")
	case "CDUP":
		s.obey("CWD", "..")
	case "EPSV":
		s.reply("229 Entering Extended Passive Mode (|||%d|)", s.openDataPort())
	case "PASV":
		port := s.openDataPort()
		s.reply("227 Entering Passive Mode (%s,%d,%d)", strings.ReplaceAll(passiveAddress, ".", ","), port/256, port%256)
	case "RETR":
		s.transfer(verb, s.resolve(argument))
	case "LIST", "NLST":
		if strings.HasPrefix(argument, "-") { // an option of ls
			_, argument, _ = strings.Cut(argument, " ")
		}
		s.transfer(verb, strings.TrimSuffix(s.resolve(argument), "/")+"/")
	case "QUIT":
		s.reply("221 Goodbye.")
		_ = s.conn.Close()
	default:
		s.reply("502 Not implemented.")
	}
}

// authenticate offers TLS only where an ftps origin is scripted, so that a client
// that tries it everywhere still reaches the ftp origin that it was asked for.
func (s *ftpSession) authenticate(mechanism string) {
	known := strings.EqualFold(mechanism, "TLS") || strings.EqualFold(mechanism, "SSL")
	if s.secured || !known || !s.web.hasScripts("ftps", s.host, s.port) {
		s.reply("534 Not offered.")
		return
	}
	s.reply("234 Start TLS.")
	s.startTLS()
}

func (s *ftpSession) startTLS() {
	s.conn, s.secured = s.web.secureFTP(s.conn, s.host), true
	s.lines = bufio.NewScanner(s.conn)
}

func (w *Web) secureFTP(conn net.Conn, host string) *tls.Conn {
	config := w.tlsConfig(host)
	config.NextProtos = nil
	return tls.Server(conn, config)
}

func (s *ftpSession) protect(level string) {
	if !s.secured {
		s.reply("503 Send AUTH first.")
		return
	}
	s.protected = strings.EqualFold(level, "P")
	s.reply("200 OK.")
}

func (s *ftpSession) resolve(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(s.folder, name)
}

// transfer logs the request for a file or a listing, and plays its answer.
func (s *ftpSession) transfer(verb, file string) {
	switch {
	case !s.loggedIn:
		s.reply("530 Log in first.")
		return
	case s.data == nil:
		s.reply("425 Send EPSV or PASV first.")
		return
	}
	defer s.dropDataPort()
	target, proto := url.URL{Scheme: "ftp", Host: net.JoinHostPort(s.host, s.port), Path: file}, "FTP"
	if s.secured {
		target.Scheme, proto = "ftps", "FTPS"
	}
	normal, _, _ := normalize(&target)
	x := s.web.admit(&http.Request{Method: verb, Proto: proto, Header: http.Header{}}, normal, s.host)
	if reply := s.play(x); reply != "" {
		s.reply("%s", reply)
	} else {
		_ = s.conn.Close()
	}
}

// play sends a file or a listing, and returns the transfer's last reply, or "" to drop the connection.
func (s *ftpSession) play(x exchange) string {
	switch {
	case !s.web.begin(x, s.web.life.Done()), x.response.Fault == Reset:
		return ""
	case x.response.Fault == Stall:
		x.await(nil, s.web.life.Done())
		return ""
	case x.response.Status == http.StatusNotFound:
		return "550 No such file."
	case x.response.Status == http.StatusServiceUnavailable:
		return "451 Try again later."
	}

	s.reply("150 Sending.")
	if !x.await(s.data.connected, s.web.life.Done()) {
		return ""
	}
	_, err := s.data.conn.Write(x.response.Body)
	if x.response.Fault == StallBody {
		x.await(nil, s.web.life.Done())
		return ""
	}
	s.dropDataPort()
	if err != nil || x.response.Fault == Cut {
		return "426 The transfer broke off."
	}
	return "226 Sent."
}
