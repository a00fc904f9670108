package native

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/model"
)

// parsePlacement reads an item of `to`. Names may hold a slash, so it takes
// isApplication to tell the application shop/web from the unit web of shop.
func parsePlacement(text string, isApplication func(string) bool) (model.Placement, error) {
	item := model.Placement{Text: text}
	rest := strings.TrimSpace(text)
	if prefix, after := cutPrefix(rest); prefix == "lxd" || prefix == "kvm" {
		item.Container, rest = prefix, after
	}
	prefix, after := cutPrefix(rest)
	slash, equals := strings.LastIndex(rest, "/"), strings.LastIndex(rest, "=")
	switch {
	case rest == "any":
		return item, nil
	case isApplication(rest):
		item.Kind, item.Target = model.InTurn, rest
	case strings.EqualFold(rest, "any"):
		return item, nil
	case prefix == "host":
		item.Kind, item.Target = model.OnHost, after
	case prefix == "zone":
		item.Kind, item.Target = model.InZone, after
	case prefix == "lxd" || prefix == "kvm":
		return item, fmt.Errorf("%q puts a container in a container; containers do not nest", text)
	case prefix != "":
		return item, notAPlacement(text)
	case equals >= 0:
		slot, err := strconv.Atoi(strings.TrimSpace(rest[equals+1:]))
		if err != nil || slot < 0 {
			return item, notAPlacement(text)
		}
		item.Kind, item.Target, item.Slot = model.OnSlot, strings.TrimSpace(rest[:equals]), slot
	case slash >= 0:
		item.Kind, item.Target, item.Key = model.OnUnit, rest[:slash], rest[slash+1:]
	default:
		item.Kind, item.Target = model.InTurn, rest
	}
	if item.Target == "" || item.Kind == model.OnUnit && item.Key == "" {
		return item, notAPlacement(text)
	}
	return item, nil
}

func cutPrefix(text string) (prefix, rest string) {
	prefix, rest, found := strings.Cut(text, ":")
	if !found {
		return "", text
	}
	return strings.ToLower(strings.TrimSpace(prefix)), strings.TrimSpace(rest)
}

func notAPlacement(text string) error {
	return fmt.Errorf("%q is not a placement; write any, host:NAME, zone:NAME, APP, APP/KEY or APP=SLOT, with lxd: or kvm: in front for a container", text)
}

// parsePort reads [ADDRESS:]NUMBER[/PROTOCOL].
func parsePort(text string) (model.Port, error) {
	number, protocol, stated := strings.Cut(strings.ToLower(text), "/")
	number, protocol = strings.TrimSpace(number), strings.TrimSpace(protocol)
	if !stated {
		protocol = "tcp"
	}
	port := model.Port{Protocol: protocol}
	if bound, err := netip.ParseAddrPort(number); err == nil {
		port.Number = int(bound.Port())
		if !bound.Addr().IsUnspecified() {
			port.Address = bound.Addr().String()
		}
	} else if value, err := strconv.ParseUint(number, 10, 16); err == nil {
		port.Number = int(value)
	}
	if port.Number == 0 || protocol != "tcp" && protocol != "udp" && protocol != "sctp" {
		return port, fmt.Errorf("%q is not a port; write a number from 1 to 65535, with /udp or /sctp unless it is TCP", text)
	}
	return port, nil
}
