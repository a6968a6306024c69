package delivery

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
)

// connect opens a connection to a URL that the guard has passed.
func (c *Client) connect(ctx context.Context, u *url.URL) (net.Conn, error) {
	addrs, err := c.resolve(ctx, canonical(u.Hostname()))
	if err != nil {
		return nil, err
	}
	port, _ := strconv.ParseUint(cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]), 10, 16)
	conn, err := c.dialAny(ctx, addrs, uint16(port))
	if err != nil || u.Scheme == "http" {
		return conn, err
	}
	secure := tls.Client(conn, &tls.Config{
		ServerName: u.Hostname(), RootCAs: c.Roots, InsecureSkipVerify: c.Insecure,
		MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"},
	})
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return secure, nil
}

func (c *Client) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if isLocalhost(host) {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	if c.Lookup != nil {
		return c.Lookup(ctx, host)
	}
	return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
}

// dialAny tries each address in turn, and on failure returns the first one's error.
func (c *Client) dialAny(ctx context.Context, addrs []netip.Addr, port uint16) (net.Conn, error) {
	dial := c.Dial
	if dial == nil {
		dial = (&net.Dialer{KeepAlive: -1}).DialContext
	}
	var first error
	for _, addr := range addrs {
		if addr = addr.Unmap(); addr.IsLinkLocalUnicast() || addr.IsLinkLocalMulticast() {
			return nil, fmt.Errorf("%s is a link-local address, where cloud metadata services live; hooksim never connects there", addr)
		}
		conn, err := dial(ctx, "tcp", netip.AddrPortFrom(addr, port).String())
		if err == nil {
			return conn, nil
		}
		first = cmp.Or(first, err)
	}
	return nil, first
}
