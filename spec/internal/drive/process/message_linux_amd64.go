package process

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// A request goes from the harness to a supervisor. With a Path it asks for a program
// to be started, and comes with its three files. Without, it asks to be told when the programs rest.
type request struct {
	ID                 int
	Path, Dir, Address string
	// These are bytes, since JSON would spoil a string that is not UTF-8.
	Args, Env [][]byte
}

// A reply goes back as a line of JSON. A start gets one with PID or Error, and
// later one with Status. ID 0 is the supervisor's own start.
type reply struct {
	ID       int
	PID      int
	Status   *unix.WaitStatus
	Error    string
	Observed *Observations
	// Failure is set in the last reply of a supervisor that cannot go on.
	Failure string
}

const headerSize = 4

// send writes a request after its length, to which the files are attached.
func (r request) send(socket *os.File, files ...*os.File) error {
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var fds []int
	for _, file := range files {
		fds = append(fds, int(file.Fd()))
	}
	var rights []byte
	if fds != nil {
		rights = unix.UnixRights(fds...)
	}
	message := append(binary.NativeEndian.AppendUint32(nil, uint32(len(body))), body...)
	sent, err := unix.SendmsgN(int(socket.Fd()), message, rights, nil, unix.MSG_NOSIGNAL)
	if err == nil && sent < len(message) {
		_, err = socket.Write(message[sent:])
	}
	return err
}

// receive reads a request and its files. At the end of the socket it gives [io.EOF].
func receive(socket *os.File) (r request, fds []int, err error) {
	header, rights := make([]byte, headerSize), make([]byte, unix.CmsgSpace(3*4))
	n, rightsSize, _, _, err := unix.Recvmsg(int(socket.Fd()), header, rights, unix.MSG_CMSG_CLOEXEC|unix.MSG_WAITALL)
	if err != nil || n < headerSize {
		return r, nil, cmp.Or(err, io.EOF)
	}
	if attached, _ := unix.ParseSocketControlMessage(rights[:rightsSize]); len(attached) > 0 {
		if fds, err = unix.ParseUnixRights(&attached[0]); err != nil {
			return r, nil, err
		}
	}
	body := make([]byte, binary.NativeEndian.Uint32(header))
	if _, err := io.ReadFull(socket, body); err != nil {
		return r, nil, err
	}
	return r, fds, json.Unmarshal(body, &r)
}

func convert[To, From string | []byte](from []From) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = To(item)
	}
	return to
}
