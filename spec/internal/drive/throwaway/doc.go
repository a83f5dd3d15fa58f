// Package throwaway discards a program's changes to files. Under a clock that shows 2030, a program that prunes
// old files would otherwise delete all of its user's.
//
// It works on Linux on amd64, without privileges. It guards against accidents, and is no sandbox.
//
// With user namespaces (Linux 5.12) or as root, the program writes to a layer in memory
// above the real files. A FIFO that was made outside is then not shared with it.
//
// With Landlock alone (Linux 6.2), as in a container, the program gets a HOME and a TMPDIR of
// its own, in which it can read what the real ones hold. Elsewhere, removing a file only
// seems to succeed, and writing one ends the run with a message that names the folder.
//
// Files get the mock time after each call, but for those in a --writable folder.
package throwaway
