package nova

import (
	"strings"

	"github.com/berth-planner/berth/internal/platform"
)

// RecordParameter says how a stack's servers are pinned. No plan can, since -o json and -o heat are
// separate runs. It is immutable, so Heat refuses an update that would pin them otherwise and so replace them.
const RecordParameter = "berth_pin"

// The values of RecordParameter beyond those of --pin.
const (
	byHypervisor = "hypervisor"
	// Mixed is the one value that may follow another, so templates that have it are not immutable.
	Mixed = "mixed"
)

// recorded is the RecordParameter of the given templates, or "".
func (s *Stack) recorded() string {
	return s.tree.Root.Template.Source.Root().Get("parameters", RecordParameter, "default").Text()
}

// writtenPin says how closely berth pinned the given templates, if they show that.
func (s *Stack) writtenPin() (pin platform.Pin) {
	switch recorded := s.recorded(); recorded {
	case byHypervisor:
		return platform.PinHost
	case Mixed:
		return platform.PinNone
	case string(platform.PinHost), string(platform.PinZone), string(platform.PinNone):
		return platform.Pin(recorded)
	}
	for _, server := range s.servers {
		if server.Stack.Template.ParameterType(ZonesParameter) == "" {
			continue
		} else if forcesHost(server) {
			return platform.PinHost
		}
		pin = platform.PinZone
	}
	return pin
}

// record gives the RecordParameter for the written templates, or "" to leave it as it is.
func (s *Stack) record(target Target, asked platform.Pin) string {
	forms, hasFound, keepsAny := map[string]bool{}, false, false
	for _, server := range s.servers {
		unit := server.Unit()
		was, pin := s.running[unit], target.Pins[unit]
		if pin != "" {
			forms[formOf(pin)] = true
		} else if asked == platform.PinNone && was == nil && !forcesHost(server) {
			forms[string(platform.PinNone)] = true
		}
		if was != nil && !forcesHost(server) {
			keepsAny, hasFound = true, hasFound || wasFound(was)
		}
	}
	switch recorded := s.recorded(); {
	case recorded == string(platform.PinNone) && hasFound:
	case recorded != "":
		if delete(forms, recorded); len(forms) > 0 {
			return Mixed
		}
	case s.writtenPin() != "": // pinned with no record, so berth cannot vouch for every server
	case hasFound, keepsAny && len(target.Pins) == 0:
		return string(platform.PinNone)
	case len(target.Pins) > 0:
		for _, form := range []string{byHypervisor, string(platform.PinHost), string(platform.PinZone)} {
			if forms[form] {
				return form
			}
		}
	}
	return ""
}

func formOf(pin string) string {
	if strings.Contains(pin, "::") {
		return byHypervisor
	} else if strings.Contains(pin, ":") {
		return string(platform.PinHost)
	}
	return string(platform.PinZone)
}
