package mockclock

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// A timerFile stands in for a timerfd. Only pidfd_getfd could reach a real one,
// and containers deny that. So the program gets a FIFO, to which the tracer writes the count.
type timerFile struct {
	timer
	writer int
}

// A fileID names an open file, whichever process has it and under whichever number.
type fileID struct{ device, inode uint64 }

func fileOf(tid int, fd uint64) (fileID, error) {
	var stat unix.Stat_t
	err := unix.Stat(fmt.Sprintf("/proc/%d/fd/%d", tid, int32(fd)), &stat)
	if errors.Is(err, unix.ENOENT) {
		err = nil // the kernel will refuse the call
	}
	return fileID{stat.Dev, stat.Ino}, err
}

// createTimerFile turns timerfd_create into the opening of a new FIFO. Their flags are the same.
func (t *Tracer) createTimerFile(th *thread, regs *unix.PtraceRegs) error {
	origin, mocked := t.dial.origin(int32(regs.Rdi))
	if !mocked || uint32(regs.Rsi)&^(unix.TFD_NONBLOCK|unix.TFD_CLOEXEC) != 0 {
		return nil // the kernel will refuse it
	}
	t.dropClosedTimerFiles()
	path := t.dial.timerPath()
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return err
	}
	defer func() { _ = unix.Unlink(path) }() // or else the next Mkfifo fails
	open := *regs
	open.Orig_rax, open.Rdi, open.Rsi = unix.SYS_OPEN, timerName, regs.Rsi|unix.O_RDWR
	if err := cmp.Or(unix.PtraceSetRegs(th.tid, &open), t.finishCall(th, &open)); err != nil {
		return err
	}
	if result := int64(open.Rax); result < 0 {
		return unix.Errno(-result)
	}
	writer, err := unix.Open(path, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	file := &timerFile{timer: timer{origin: origin}, writer: writer}
	file.fire = file.add
	id, err := fileOf(th.tid, open.Rax)
	t.timerFiles[id], regs.Rax = file, open.Rax
	return cmp.Or(err, unix.PtraceSetRegs(th.tid, regs))
}

func (t *Tracer) dropClosedTimerFiles() {
	for id, file := range t.timerFiles {
		state := []unix.PollFd{{Fd: int32(file.writer)}}
		if _, err := unix.Poll(state, 0); err == nil && state[0].Revents&unix.POLLERR != 0 {
			_ = unix.Close(file.writer)
			delete(t.timerFiles, id)
		}
	}
}

// serveTimerFile serves timerfd_settime and timerfd_gettime.
func (t *Tracer) serveTimerFile(th *thread, regs *unix.PtraceRegs) error {
	id, err := fileOf(th.tid, regs.Rdi)
	file := t.timerFiles[id]
	if err != nil || file == nil {
		return err
	}
	if regs.Orig_rax == unix.SYS_TIMERFD_GETTIME {
		return answerSetting(th, regs, 1, t.settingOf(&file.timer, time.Nanosecond))
	}
	if _, err := file.take(); err != nil { // a new setting forgets what was not read
		return err
	}
	return t.replaceSetting(th, regs, 2, &file.timer, regs.Rsi&unix.TFD_TIMER_ABSTIME != 0, time.Nanosecond)
}

// take removes the count that the program has not read yet.
func (f *timerFile) take() (count int64, err error) {
	reader, err := unix.Open(fmt.Sprint("/proc/self/fd/", f.writer), unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	_, _ = unix.Read(reader, bytesOf(&count)) // it fails where there is none
	return count, unix.Close(reader)
}

func (f *timerFile) add(count int64) error {
	unread, err := f.take()
	if count += unread; err == nil {
		_, err = unix.Write(f.writer, bytesOf(&count))
	}
	return err
}
