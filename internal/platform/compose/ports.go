package compose

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/yamlnode"
	"github.com/berth-planner/berth/model"
)

// maxPorts is the most ports that the services of one stack may publish.
const maxPorts = 500_000

// portRange is the ports from first to last. The zero value is none.
type portRange struct{ first, last int }

// portSpec is one item of a service's ports.
type portSpec struct {
	address           string // empty for all
	published, target portRange
	protocol          string
	hostMode          bool
}

// picksOne reports whether one port is published, whichever of a range is free.
func (s *portSpec) picksOne() bool {
	return s.published.last > s.published.first && s.target.last == s.target.first
}

// parsePort reads [[ADDRESS:]PUBLISHED:]TARGET[/PROTOCOL].
func parsePort(text string) (spec portSpec, err error) {
	text, protocol, _ := strings.Cut(text, "/")
	rest, target := cutLast(text)
	address, published := cutLast(rest)
	if err := spec.fill(address, published, target, protocol); err != nil {
		return spec, err
	}
	if width := spec.target.last - spec.target.first; width > 0 && spec.published.first > 0 && width != spec.published.last-spec.published.first {
		return spec, errors.New("its two ranges differ in length")
	}
	return spec, nil
}

func cutLast(text string) (before, after string) {
	colon := strings.LastIndexByte(text, ':')
	return text[:max(colon, 0)], text[colon+1:]
}

func (s *portSpec) fill(address, published, target, protocol string) error {
	if address = strings.Trim(address, "[]"); address != "" {
		ip, err := netip.ParseAddr(address)
		if err != nil {
			return errors.New(strconv.Quote(address) + " is no IP address")
		}
		if !ip.IsUnspecified() {
			s.address = ip.String()
		}
	}
	var isPublished, isTarget bool
	s.published, isPublished = parseRange(cmp.Or(published, "0"))
	s.target, isTarget = parseRange(target)
	if !isPublished || !isTarget {
		return errors.New("a port is a number up to 65535, or a range such as 8000-8010")
	}
	if s.protocol = cmp.Or(strings.ToLower(protocol), "tcp"); !slices.Contains([]string{"tcp", "udp", "sctp"}, s.protocol) {
		return errors.New("its protocol must be tcp, udp or sctp")
	}
	return nil
}

func parseRange(text string) (portRange, bool) {
	low, high, isRange := strings.Cut(text, "-")
	if !isRange {
		high = low
	}
	first, firstErr := strconv.ParseUint(low, 10, 16)
	last, lastErr := strconv.ParseUint(high, 10, 16)
	return portRange{int(first), int(last)}, firstErr == nil && lastErr == nil && first <= last
}

func (r *reader) readPort(item yamlnode.Tree) (portSpec, bool) {
	spec, err := parsePortItem(item, r.dialect)
	if err != nil {
		r.Diags.Errorf(item.Pos(), "bad-value", "cannot read this port, %s: %v", describe(item), err)
	}
	return spec, err == nil
}

func parsePortItem(item yamlnode.Tree, d dialect) (portSpec, error) {
	spec, err := parsePort(item.Word())
	if item.IsMap() && d != rancher {
		mode := item.Get("mode").Word()
		spec = portSpec{hostMode: mode == "host"}
		err = spec.fill(item.Get("host_ip").Word(), item.Get("published").Word(), cmp.Or(item.Get("target").Word(), "0"), item.Get("protocol").Word())
		if mode != "" && mode != "host" && mode != "ingress" {
			err = errors.New("its mode must be host or ingress")
		}
	} else if !item.IsScalar() {
		err = errors.New(`write it as "PUBLISHED:TARGET", in quotes and with no space`)
	}
	return spec, err
}

// expandPorts lists a spec's published ports.
func (r *reader) expandPorts(spec portSpec, at model.Position) []model.Port {
	if spec.published.first == 0 || r.ports > maxPorts {
		return nil
	}
	if r.ports += spec.published.last - spec.published.first + 1; r.ports > maxPorts {
		r.Diags.Errorf(at, limit.Code, "the services publish more than %d ports", maxPorts)
	}
	var ports []model.Port
	for number := spec.published.first; number <= spec.published.last; number++ {
		ports = append(ports, model.Port{Number: number, Protocol: spec.protocol, Address: spec.address, At: at})
	}
	return ports
}

// socket is a port without the line that asks for it.
func socket(port model.Port) model.Port {
	port.At = model.Position{}
	return port
}

// distinctPorts keeps the first mention of each port.
func distinctPorts(ports []model.Port) []model.Port {
	seen := map[model.Port]bool{}
	return slices.DeleteFunc(ports, func(port model.Port) bool {
		known := seen[socket(port)]
		seen[socket(port)] = true
		return known
	})
}
