package cli

import "runtime/debug"

// version is set in release builds, with
// -ldflags "-X github.com/nodionbot/conformance/reference/cli.version=v1.2.3".
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
