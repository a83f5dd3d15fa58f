package mockclock

import (
	"math"
	"os"
	"sync/atomic"
	"time"
	"unsafe"
)

// A Dial holds the mock time, in a file that several processes map into memory. It only moves forward.
type Dial struct {
	path string
	*face
}

// face is the file's layout. The machine code in stubs reads the first two fields.
type face struct {
	// now is in nanoseconds since 1970, and boot is when the monotonic clock was 0.
	now  atomic.Int64
	boot int64
	// Wrote is set when a program under this clock opens a file for writing outside the harness's folder.
	Wrote atomic.Bool
	// connected notes the ports to which a program under this clock has connected.
	connected [math.MaxUint16 + 1]bool
}

const faceSize = int(unsafe.Sizeof(face{}))

// uptime is what the monotonic clock shows at first. Programs take small values for "never".
const uptime = 100 * 24 * time.Hour

// NewDial makes a dial in a new file.
func NewDial(path string, now time.Time) (*Dial, error) {
	if err := os.WriteFile(path, make([]byte, faceSize), 0o600); err != nil {
		return nil, err
	}
	d, err := OpenDial(path)
	if err != nil {
		return nil, err
	}
	d.now.Store(now.UnixNano())
	d.boot = now.Add(-uptime).UnixNano()
	return d, nil
}

// OpenDial maps the dial that another process made.
func OpenDial(path string) (*Dial, error) {
	memory, err := mapFile(path, faceSize)
	if err != nil {
		return nil, err
	}
	return &Dial{path: path, face: (*face)(unsafe.Pointer(&memory[0]))}, nil
}

// Now reads the dial.
func (d *Dial) Now() time.Time { return time.Unix(0, d.now.Load()).UTC() }

// Advance moves the dial to a time, unless it is past that already.
func (d *Dial) Advance(to time.Time) { d.advance(to.UnixNano()) }

func (d *Dial) advance(to int64) {
	for now := d.now.Load(); now < to && !d.now.CompareAndSwap(now, to); {
		now = d.now.Load()
	}
}

// ConnectedTo reports whether a program under this clock has connected to a port.
func (d *Dial) ConnectedTo(port uint16) bool { return d.connected[port] }
