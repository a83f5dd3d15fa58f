// Package privatenet puts a program in a network of its own, in which every name
// and port leads to a proxy outside. It works on Linux on amd64, without privileges.
//
// A resolver gives each name an address that looks public. The program's connect
// calls are completed on its behalf, so that one listener serves every port, and
// each connection is then tunnelled through the proxy to the name that was meant.
//
// Every name resolves into 11.0.0.0/8, which address guards take for public. There is no IPv6
// beyond loopback, and no UDP but for DNS. The program has a loopback of its own, and no proxy variable.
//
// The fake web's CA is in the system's bundle, in a Java trust store that JAVA_TOOL_OPTIONS names,
// and in Chromium's policy CACertificates, which a headless shell does not read. Only the program sees these changes.
package privatenet
