package transcript

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

const (
	defaultPort    = "6379"
	defaultAddress = "127.0.0.1:" + defaultPort
)

// ownServer is the server of a step whose prompt says nothing of one.
var ownServer = &Server{}

func isAddress(text string) bool {
	if _, err := netip.ParseAddr(text); err == nil {
		return true
	}
	host, port, _ := strings.CutLast(text, ":")
	if host == "" || !isNumber(port) || len(port) > len("65535") {
		return false
	}
	host = strings.Trim(host, "[]")
	_, err := netip.ParseAddr(host)
	// A masked or made-up host such as 10.0.x.x or *** has a port of four digits or more.
	return err == nil || len(port) > len("123") && isWord("h"+strings.ReplaceAll(host, "*", "x"))
}

// canonicalAddress gives one spelling to the names of one server.
func canonicalAddress(address string) string {
	host, port := address, defaultPort
	if _, err := netip.ParseAddr(address); err != nil {
		host, port, _ = strings.CutLast(address, ":")
	}
	if host = strings.ToLower(strings.Trim(host, "[]")); slices.Contains([]string{"localhost", "::1", "0.0.0.0"}, host) || slices.Contains(products, host) ||
		strings.HasSuffix(host, "7.0.0.1") && len(host) < len("127.0.0.1") { // a copy that lost its start
		host = "127.0.0.1"
	}
	return host + ":" + port
}

// nodeNamed returns name if it is that of one server among several, such as "replica".
func nodeNamed(name string) string {
	for _, role := range []string{"master", "primary", "slave", "replica", "sentinel", "node", "shard", "server", "instance", "主", "从"} {
		if strings.Contains(name, role) {
			return name
		}
	}
	return ""
}

// serverOf returns the one value that stands for the server at a prompt. A
// prompt that names no address is on the server last connected to.
func (r *reader) serverOf(p prompt) *Server {
	server := Server{Node: cmp.Or(p.node, r.connected.Node), Product: cmp.Or(p.product, r.connected.Product)}
	if server.Product == products[0] {
		server.Product = ""
	}
	if server == *ownServer {
		return ownServer
	}
	if known := r.servers[server]; known != nil {
		return known
	}
	if r.servers == nil {
		r.servers = map[Server]*Server{}
	}
	r.servers[server] = &server
	return &server
}

// settleNodes chooses the page's own node: the default address if the page uses
// it, else the first. Steps on any other get connections of their own.
func (r *reader) settleNodes() {
	own := ""
	for server := range r.servers {
		if server.Node == defaultAddress {
			own = defaultAddress
		}
	}
	for i := 0; len(r.servers) > 0 && i < len(r.page.Steps); i++ {
		step := &r.page.Steps[i]
		if own = cmp.Or(own, step.Server.Node); step.Server.Node != own && step.Server.Node != "" && step.Conn == "" {
			step.Conn = step.Server.Node
		}
	}
	for _, server := range r.servers {
		if server.Node == own {
			server.Node = ""
		}
	}
}
