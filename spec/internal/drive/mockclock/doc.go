// Package mockclock gives an unmodified program, and all that it starts, a clock that the harness can move. It
// works on Linux on amd64.
//
// The time is one number in shared memory, the [Dial]. A ptrace tracer makes the program read that instead of
// the kernel's clocks. It also removes the timeout from every blocking system call, and ends the call itself
// when the dial reaches its deadline.
//
// Left alone, the dial keeps pace with real time only while every thread of the program sleeps. So the program's
// own timers work, and a busy machine costs it next to no time.
//
// While a thread computes, or waits for a core, the dial runs at a fiftieth of real time.
//
// # How it works
//
// The harness starts itself again as the supervisor of each job's programs; see package
// process. At each execve, the supervisor points the vDSO's clock functions at a few
// instructions that read the dial. A seccomp filter stops each system call that has a
// timeout or sets a timer. libfaketime would not do, since Go and static programs never
// load it. Nor would a time namespace, which moves only the monotonic clock.
//
// It is tested on Go, Python, Node.js, Java, and C with glibc and musl, static or not.
// "make steady" plays a correct fetcher in each runtime 20 times on a busy machine.
//
// # Limits
//
//   - The CPU's own counter and the kernel's uptime keep real time.
//   - io_uring is denied, as it is in containers.
//   - A 32-bit program is refused, and a setuid one gains no rights.
//   - Any other wait that cannot be moved ends the run with no verdict.
package mockclock
