package mockclock

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Every traced process gets a page of code and, after it, the dial. They lie
// below the lowest address at which linkers put a program.
const (
	pageSize = 0x1000
	codePage = 0x100000
	dialPage = codePage + pageSize

	// What follows the stubs on the code page.
	zeroTime    = codePage + 0x100 // zeros enough for any struct of times
	endlessTime = codePage + 0x140 // a timespec or timeval of over a century
	filterHead  = codePage + 0x180 // a sock_fprog
	filterBody  = codePage + 0x200
	dialName    = codePage + 0xc00
	timerName   = codePage + 0xe00 // the path of a new timerFile
)

// Sets of clock ids, as bits. The stubs hold the same numbers.
const (
	wallClocks = 1<<unix.CLOCK_REALTIME | 1<<unix.CLOCK_REALTIME_COARSE | 1<<unix.CLOCK_REALTIME_ALARM | 1<<unix.CLOCK_TAI
	realClocks = 1<<unix.CLOCK_PROCESS_CPUTIME_ID | 1<<unix.CLOCK_THREAD_CPUTIME_ID | 1<<10 // clock id 10 is unused
)

// stubs stand in for the vDSO's functions. Each reading moves the dial by 50 ns,
// so that no two are equal, and a loop that spins on the clock ends.
const stubs = "" +
	// 0x00, clock_gettime(edi, rsi)
	"\x83\xff\x0b" + //                             cmp edi, CLOCK_TAI
	"\x77\x3f" + //                                 ja kernel
	"\xb8\x0c\x04\x00\x00" + //                     mov eax, realClocks
	"\x0f\xa3\xf8" + //                             bt eax, edi
	"\x72\x35" + //                                 jc kernel
	"\xb8\x32\x00\x00\x00" + //                     mov eax, 50
	"\xf0\x48\x0f\xc1\x04\x25\x00\x10\x10\x00" + // lock xadd [now], rax
	"\xb9\x21\x09\x00\x00" + //                     mov ecx, wallClocks
	"\x0f\xa3\xf9" + //                             bt ecx, edi
	"\x72\x08" + //                                 jc split
	"\x48\x2b\x04\x25\x08\x10\x10\x00" + //         sub rax, [boot]
	"\x31\xd2" + //                          split: xor edx, edx
	"\xb9\x00\xca\x9a\x3b" + //                     mov ecx, 1000000000
	"\x48\xf7\xf1" + //                             div rcx
	"\x48\x89\x06" + //                             mov [rsi], rax
	"\x48\x89\x56\x08" + //                         mov [rsi+8], rdx
	"\x31\xc0" + //                                 xor eax, eax
	"\xc3" + //                                     ret
	"\xb8\xe4\x00\x00\x00" + //             kernel: mov eax, SYS_clock_gettime
	"\x0f\x05" + //                                 syscall
	"\xc3" + //                                     ret
	// 0x4c, gettimeofday(rdi, rsi)
	"\x48\x85\xf6" + //                             test rsi, rsi
	"\x74\x07" + //                                 jz zoned
	"\x48\xc7\x06\x00\x00\x00\x00" + //             mov qword [rsi], 0
	"\x48\x85\xff" + //                      zoned: test rdi, rdi
	"\x74\x1b" + //                                 jz done
	"\x48\x89\xfe" + //                             mov rsi, rdi
	"\x31\xff" + //                                 xor edi, edi
	"\xe8\x99\xff\xff\xff" + //                     call clock_gettime
	"\x48\x89\xd0" + //                             mov rax, rdx
	"\x31\xd2" + //                                 xor edx, edx
	"\xb9\xe8\x03\x00\x00" + //                     mov ecx, 1000
	"\x48\xf7\xf1" + //                             div rcx
	"\x48\x89\x46\x08" + //                         mov [rsi+8], rax
	"\x31\xc0" + //                           done: xor eax, eax
	"\xc3" + //                                     ret
	// 0x7b, time(rdi)
	"\xb8\x32\x00\x00\x00" + //                     mov eax, 50
	"\xf0\x48\x0f\xc1\x04\x25\x00\x10\x10\x00" + // lock xadd [now], rax
	"\x31\xd2" + //                                 xor edx, edx
	"\xb9\x00\xca\x9a\x3b" + //                     mov ecx, 1000000000
	"\x48\xf7\xf1" + //                             div rcx
	"\x48\x85\xff" + //                             test rdi, rdi
	"\x74\x03" + //                                 jz done
	"\x48\x89\x07" + //                             mov [rdi], rax
	"\xc3" //                                 done: ret

var stubOffsets = map[string]uint64{"clock_gettime": 0x00, "gettimeofday": 0x4c, "time": 0x7b}

func (d *Dial) timerPath() string { return d.path + ".timer" }

// newCodePage lays out all that a process needs to be put under the dial.
func newCodePage(dial *Dial, filter []unix.SockFilter) ([]byte, error) {
	page := make([]byte, pageSize)
	at := func(address int) []byte { return page[address-codePage:] }
	if len(dial.timerPath()) >= len(at(timerName)) {
		return nil, errors.New("the path of the temporary folder is too long")
	}
	copy(page, stubs)
	copy(at(dialName), dial.path)
	copy(at(timerName), dial.timerPath())
	binary.LittleEndian.PutUint64(at(endlessTime), 1<<32)
	binary.LittleEndian.PutUint16(at(filterHead), uint16(len(filter)))
	binary.LittleEndian.PutUint64(at(filterHead+8), filterBody)
	_, err := binary.Encode(page[filterBody-codePage:dialName-codePage], binary.LittleEndian, filter)
	return page, err
}

// vdsoSymbols finds the clock functions in the vDSO's symbol table, which is the
// same in every process. It maps the offset of each symbol's value to its stub.
func vdsoSymbols() (map[uint64]uint64, error) {
	base, err := vdsoBase(os.Getpid())
	if base == 0 {
		return nil, err // without a vDSO, programs make system calls
	}
	memory, err := os.Open("/proc/self/mem")
	if err != nil {
		return nil, err
	}
	defer memory.Close()
	vdso, err := elf.NewFile(io.NewSectionReader(memory, int64(base), math.MaxInt32))
	if err != nil {
		return nil, err
	}
	symbols, err := vdso.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	const valueField = 8
	table, found := vdso.SectionByType(elf.SHT_DYNSYM).Offset, map[uint64]uint64{}
	for i, symbol := range symbols { // the table's empty first entry is not among them
		if stub, ok := stubOffsets[strings.TrimPrefix(symbol.Name, "__vdso_")]; ok {
			found[table+uint64(i+1)*elf.Sym64Size+valueField] = codePage + stub
		}
	}
	return found, nil
}

func vdsoBase(pid int) (uint64, error) {
	const sysinfoEHDR = 33
	vector, err := os.ReadFile(fmt.Sprintf("/proc/%d/auxv", pid))
	for ; len(vector) >= 16; vector = vector[16:] {
		if binary.LittleEndian.Uint64(vector) == sysinfoEHDR {
			return binary.LittleEndian.Uint64(vector[8:]), nil
		}
	}
	return 0, err
}
