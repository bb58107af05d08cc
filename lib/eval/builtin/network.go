package builtin

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

func networkFuncs() []Func {
	const example = `("https://guest@example.org:8443/a/b.html?q=pig+latin&page=2#top"`
	urlPart := func(name, help, result string, part func(string) string) Func {
		return Func{
			Name: name, Params: "url", Help: help + " Null if there is none.", Example: name + example + ")", Result: result,
			Forms: forms(lift1(func(_ *Args, url string) (string, bool) {
				found := part(url)
				return found, found != ""
			})),
		}
	}
	return []Func{
		urlPart("URL_SCHEME", "The scheme of a URL.", "https", func(url string) string { return splitURL(url).scheme }),
		urlPart("URL_HOST", "The host of a URL.", "example.org", func(url string) string { return splitURL(url).host }),
		urlPart("URL_PATH", "The path of a URL, or of a request such as /a?b.", "/a/b.html", func(url string) string { return splitURL(url).path }),
		urlPart("URL_QUERY", "What follows the ? of a URL.", "q=pig+latin&page=2", urlQuery),
		urlPart("URL_FRAGMENT", "What follows the # of a URL.", "top", urlFragment),
		{
			Name: "URL_PORT", Params: "url", Help: "The port that a URL names. Null if there is none.",
			Example: "URL_PORT" + example + ")", Result: "8443", Forms: forms(lift1(urlPort)),
		}, {
			Name: "URL_PARAM", Params: "url, name", Help: "The first value of a parameter in a URL's query, decoded. Null if there is none.",
			Example: "URL_PARAM" + example + `, "q")`, Result: "pig latin", Forms: forms(lift2(urlParam)),
		}, {
			Name: "URL_DECODE", Params: "text", Help: "The text with each %XX decoded, and a space for each +.",
			Example: `URL_DECODE("caf%C3%A9+noir")`, Result: "café noir",
			Forms: forms(lift1(func(a *Args, s string) (string, bool) { return urlDecode(a, s), true })),
		}, {
			Name: "IN_CIDR", Params: "address, networks",
			Help:    "Whether an IPv4 or IPv6 address is in any of the networks, which are separated by commas.",
			Example: `IN_CIDR("10.1.2.3", "10.0.0.0/8, 192.168.0.0/16")`, Result: "true", Forms: forms(lift2(inNetworks)),
		}, {
			Name: "CIDR", Params: "address, bits", Help: "The network of that many bits that holds an IPv4 or IPv6 address.",
			Example: `CIDR("10.1.2.3", 24)`, Result: "10.1.2.0/24", Forms: forms(lift2(networkOf)),
		},
	}
}

type urlParts struct{ scheme, host, port, path string }

// splitURL takes any text apart, without allocating. net/url would refuse much of what logs hold.
func splitURL(url string) (u urlParts) {
	url, _, _ = strings.Cut(url, "#")
	url, _, _ = strings.Cut(url, "?")
	slash := strings.IndexByte(url, '/')
	if slash < 0 || !strings.HasPrefix(url[slash:], "//") || slash > 0 && url[slash-1] != ':' {
		return urlParts{path: url}
	}
	u.scheme, u.host = url[:max(slash-1, 0)], url[slash+2:]
	slash = strings.IndexByte(u.host, '/')
	if slash >= 0 {
		u.host, u.path = u.host[:slash], u.host[slash:]
	}
	u.host = u.host[strings.LastIndexByte(u.host, '@')+1:]
	colon := strings.LastIndexByte(u.host, ':')
	if colon >= 0 && !strings.HasSuffix(u.host, "]") {
		u.host, u.port = u.host[:colon], u.host[colon+1:]
	}
	u.host = strings.TrimSuffix(strings.TrimPrefix(u.host, "["), "]")
	return u
}

func urlQuery(url string) string {
	url, _, _ = strings.Cut(url, "#")
	_, query, _ := strings.Cut(url, "?")
	return query
}

func urlFragment(url string) string {
	_, fragment, _ := strings.Cut(url, "#")
	return fragment
}

func urlPort(a *Args, url string) (int32, bool) {
	text := splitURL(url).port
	if text == "" {
		return 0, false
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		a.unreadable(0, "a URL with a valid port")
	}
	return int32(port), err == nil
}

func urlParam(a *Args, url, name string) (string, bool) {
	for pair := range strings.SplitSeq(urlQuery(url), "&") {
		key, text, _ := strings.Cut(pair, "=")
		if len(key) >= len(name) && urlDecode(a, key) == name {
			return urlDecode(a, text), true
		}
	}
	return "", false
}

// urlDecode keeps a % that no two hex digits follow.
func urlDecode(a *Args, s string) string {
	if strings.IndexByte(s, '%') < 0 && strings.IndexByte(s, '+') < 0 {
		return s
	}
	out := a.Scratch()
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '+' {
			c = ' '
		} else if c == '%' && i+2 < len(s) {
			if code, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out = append(out, c)
	}
	return a.Keep(out)
}

type networks []netip.Prefix

func (networks) prepare(_ *Call, text string) (list networks, _ error) {
	for item := range strings.SplitSeq(text, ",") {
		item = trim(item)
		network, err := netip.ParsePrefix(item)
		if address, addressErr := netip.ParseAddr(item); addressErr == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not a network such as 10.0.0.0/8", item)
		}
		if network.Addr().Is4In6() && network.Bits() > 96 { // addresses are unmapped too
			network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
		}
		list = append(list, network)
	}
	return list, nil
}

// parseAddress reads ::ffff:10.0.0.1, which servers on both protocols log, as 10.0.0.1.
func parseAddress(a *Args, text string) (netip.Addr, bool) {
	address, err := netip.ParseAddr(text)
	if err != nil {
		a.unreadable(0, "an IP address")
	}
	return address.Unmap().WithZone(""), err == nil
}

func inNetworks(a *Args, text string, list networks) (bool, bool) {
	address, ok := parseAddress(a, text)
	for _, network := range list {
		if network.Contains(address) {
			return true, ok
		}
	}
	return false, ok
}

func networkOf(a *Args, text string, bits int32) (string, bool) {
	address, ok := parseAddress(a, text)
	if !ok {
		return "", false
	}
	network, err := address.Prefix(min(int(bits), address.BitLen()))
	if err != nil {
		a.unreadable(1, "a number of bits")
	}
	return a.Keep(network.AppendTo(a.Scratch())), err == nil
}
