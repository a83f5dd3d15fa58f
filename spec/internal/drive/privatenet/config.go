package privatenet

// A Config describes a private network.
type Config struct {
	// ProxyFile holds the proxy's HOST:PORT. It is read anew for each connection.
	// The proxy is reachable under that address from inside too.
	ProxyFile string
	// Files maps paths to the files that the program sees there. A path that does
	// not exist is made, unless its folder would have to be made right below / or /etc.
	Files map[string]string
	// Folder is an existing one, for the network's own files.
	Folder string
}
