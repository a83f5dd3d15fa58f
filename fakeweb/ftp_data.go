package fakeweb

import (
	"net"
	"strconv"
)

// passiveAddress is the address in the reply to PASV. It is reserved for documentation (RFC 5737), so a client
// can reach it only through the proxy.
const passiveAddress = "192.0.2.21"

const (
	firstDataPort = 49152
	dataPortCount = 16384
)

// A dataPort is a port on which an FTP session waits for one data connection.
type dataPort struct {
	number    int
	host      string
	protected bool
	// conn is set before connected is closed.
	conn               net.Conn
	connected, dropped chan struct{}
}

// openDataPort replaces the session's data port, and gives the new one's number.
func (s *ftpSession) openDataPort() int {
	s.dropDataPort()
	w := s.web
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dataPortsOpened++
	s.data = &dataPort{
		number: firstDataPort + w.dataPortsOpened%dataPortCount, host: s.host, protected: s.protected,
		connected: make(chan struct{}), dropped: make(chan struct{}),
	}
	w.dataPorts[s.data.number] = s.data
	return s.data.number
}

func (s *ftpSession) dropDataPort() {
	if s.data == nil {
		return
	}
	s.web.mu.Lock()
	defer s.web.mu.Unlock()
	delete(s.web.dataPorts, s.data.number)
	close(s.data.dropped)
	s.data = nil
}

// claimDataPort gives the data port that a CONNECT asks for, or nil.
func (w *Web) claimDataPort(host, port string) *dataPort {
	number, _ := strconv.Atoi(port)
	w.mu.Lock()
	defer w.mu.Unlock()
	data := w.dataPorts[number]
	if data == nil || host != data.host && host != passiveAddress {
		return nil
	}
	delete(w.dataPorts, number)
	return data
}

// serveData hands a data connection to the port's session, and closes it when the session drops the port.
func (w *Web) serveData(conn net.Conn, data *dataPort) {
	defer w.closeWithWeb(conn)()
	data.conn = conn
	if data.protected {
		// Some clients do the TLS handshake before they ask for the file, and some after.
		secured := w.secureFTP(conn, data.host)
		_ = secured.Handshake() // if it fails, so does the later write
		data.conn = secured
	}
	close(data.connected)
	<-data.dropped
	_ = data.conn.Close()
}
