package oauthclient

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"
)

// fetchTime leaves room within the ten seconds that hosts wait.
const fetchTime = 5 * time.Second

// A Network is how metadata documents are reached. The zero Network is the
// system's. Whatever it is, only public addresses are passed to Dial.
type Network struct {
	Lookup  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	RootCAs *x509.CertPool
}

func (n Network) client() *http.Client {
	if n.Lookup == nil {
		n.Lookup = net.DefaultResolver.LookupNetIP
	}
	if n.Dial == nil {
		n.Dial = (&net.Dialer{Timeout: fetchTime / 2}).DialContext
	}
	return &http.Client{
		Timeout:       fetchTime,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		// There is no proxy, which would resolve the name out of our sight.
		Transport: &http.Transport{
			DialContext:            n.dialPublic,
			TLSClientConfig:        &tls.Config{RootCAs: n.RootCAs},
			TLSHandshakeTimeout:    fetchTime,
			DisableKeepAlives:      true,
			MaxResponseHeaderBytes: 4 * MaxBytes,
		},
	}
}

// dialPublic dials the very addresses that it checked, so that a second answer
// from DNS cannot replace them.
func (n Network) dialPublic(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addrs, err := n.Lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(addrs) == 0 || slices.ContainsFunc(addrs, isPrivate) {
		return nil, fmt.Errorf("%s is not a public address", host)
	}
	for _, addr := range addrs {
		if conn, err = n.Dial(ctx, network, net.JoinHostPort(addr.Unmap().String(), port)); err == nil {
			break
		}
	}
	return conn, err
}

var (
	globalIPv6 = netip.MustParsePrefix("2000::/3")
	// reservedRanges lists the ranges that netip counts as global, but that lead into a
	// provider's network, or embed an IPv4 address.
	reservedRanges = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"),
		netip.MustParsePrefix("100.64.0.0/10"),
		netip.MustParsePrefix("192.0.0.0/24"),
		netip.MustParsePrefix("198.18.0.0/15"),
		netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("2001::/23"),
		netip.MustParsePrefix("2002::/16"),
	}
)

func isPrivate(addr netip.Addr) bool {
	addr = addr.Unmap()
	return !addr.IsGlobalUnicast() || addr.IsPrivate() || addr.Is6() && !globalIPv6.Contains(addr) ||
		slices.ContainsFunc(reservedRanges, func(p netip.Prefix) bool { return p.Contains(addr) })
}
