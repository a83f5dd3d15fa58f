package seccomp

import (
	"slices"

	"golang.org/x/sys/unix"
)

// A Rule chooses a system call.
type Rule struct {
	Call uint32
	// Unless, if set, spares the call where it holds.
	Unless Test
}

// A Test is a condition on a call's arguments. Where it holds it allows the
// call, and otherwise it runs off its end.
type Test []unix.SockFilter

// Offsets in the kernel's struct seccomp_data.
const (
	callField = 0
	archField = 4
	argsField = 16
)

var allow = verdict(unix.SECCOMP_RET_ALLOW)

// IsNull holds where a pointer argument is null.
func IsNull(argument int) Test {
	low := uint32(argsField + 8*argument)
	return Test{load(low), skipUnless(0, 3), load(low + 4), skipUnless(0, 1), allow}
}

// IsOneOf holds where an int argument has one of the values.
func IsOneOf(argument int, values ...int32) Test {
	test := Test{load(uint32(argsField + 8*argument))}
	for _, value := range values {
		test = append(test, skipUnless(uint32(value), 1), allow)
	}
	return test
}

// IsNot holds where an int argument has any other value.
func IsNot(argument int, value uint32) Test {
	return Test{load(uint32(argsField + 8*argument)), {Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: 1}, allow}
}

// Lacks holds where an int argument has none of the flags.
func Lacks(argument int, flag uint32) Test {
	return Test{load(uint32(argsField + 8*argument)), {Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: flag, Jt: 1}, allow}
}

// Filter gives the chosen calls an action, such as SECCOMP_RET_TRACE, and allows the rest.
func Filter(action uint32, rules ...Rule) []unix.SockFilter {
	filter := []unix.SockFilter{
		load(archField),
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.AUDIT_ARCH_X86_64, Jt: 1},
		allow,
		load(callField),
	}
	for _, rule := range rules {
		filter = slices.Concat(filter, Test{skipUnless(rule.Call, len(rule.Unless)+1)}, rule.Unless, Test{verdict(action)})
	}
	return append(filter, allow)
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skipUnless(value uint32, instructions int) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(instructions)}
}

func verdict(action uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: action}
}
