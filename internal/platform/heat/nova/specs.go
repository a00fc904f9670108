package nova

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/limit"
	"github.com/berth-planner/berth/internal/platform"
	"github.com/berth-planner/berth/internal/platform/heat/hot"
	"github.com/berth-planner/berth/internal/platform/heat/value"
	"github.com/berth-planner/berth/model"
)

const (
	aggregateScope = "aggregate_instance_extra_specs:"
	pciAlias       = "pci_passthrough:alias"
	cpuPolicy      = "hw:cpu_policy"
)

// confines reports whether Nova's filters or Placement let only some hosts take
// a flavor with an extra spec. The other specs tune the guest, or are not Nova's.
func confines(key, text string) bool {
	scope, name, isScoped := strings.Cut(key, ":")
	switch {
	case key == cpuPolicy:
		return text != "shared"
	case key == "hw:mem_page_size":
		return text != "small" && text != "any"
	case key == "hw:numa_nodes":
		return text != "1"
	case scope == "hw":
		return slices.Contains([]string{"cpu_thread_policy", "pmem", "mem_encryption", "tpm_version"}, name) && text != "prefer" && !strings.EqualFold(text, "false")
	case !isScoped:
		return key != "group_policy" && key != "hide_hypervisor_id"
	case strings.HasPrefix(scope, "resources"):
		return text != "0"
	}
	return scope+":" == aggregateScope || key == pciAlias || scope == "capabilities" || scope == "accel" || strings.HasPrefix(scope, "trait")
}

// counted gives what an extra spec takes of a host's devices or pinned cores, if it takes any.
func counted(flavor *platform.Flavor, key string) model.Resources {
	taken := model.Resources{}
	take := func(resource, count string) {
		if whole, ok := value.Whole(count); ok && whole > 0 && whole <= int64(limit.Quantity/model.One) {
			taken[strings.ToLower(strings.TrimSpace(resource))] = model.Quantity(whole) * model.One
		}
	}
	switch scope, class, _ := strings.Cut(key, ":"); {
	case key == cpuPolicy && flavor.ExtraSpecs[key] == "dedicated":
		taken["pcpu"] = flavor.CPU
	case key == pciAlias:
		for request := range strings.SplitSeq(flavor.ExtraSpecs[key], ",") {
			alias, count, _ := strings.Cut(request, ":")
			take(alias, count)
		}
	case strings.HasPrefix(scope, "resources"):
		take(class, flavor.ExtraSpecs[key])
	}
	return taken
}

// specNeeds gives what a flavor's extra specs take of the resources that hosts list.
func (s *Stack) specNeeds(flavor *platform.Flavor) model.Resources {
	needs := model.Resources{}
	for key := range flavor.ExtraSpecs {
		for resource, amount := range counted(flavor, key) {
			if s.cloud.resources[resource] && key == cpuPolicy {
				needs["cpu"], needs[resource] = 0, max(needs[resource], amount)
			} else if s.cloud.resources[resource] {
				needs[resource] += amount
			}
		}
	}
	return needs
}

// addExtraSpecs applies the specs that the hosts' labels and resources speak of.
// No listing shows which hosts meet the others.
func (s *Stack) addExtraSpecs(servers []*hot.Resource, flavor *platform.Flavor) {
	at := servers[0].Property("flavor").At
	var terms []model.Term
	var applied, open, advice []string
	for _, key := range slices.Sorted(maps.Keys(flavor.ExtraSpecs)) {
		text, label := flavor.ExtraSpecs[key], strings.TrimPrefix(key, aggregateScope)
		taken := slices.Sorted(maps.Keys(counted(flavor, key)))
		unlisted := slices.DeleteFunc(slices.Clone(taken), func(resource string) bool { return s.cloud.resources[resource] })
		switch {
		case !confines(key, text) || len(taken) > 0 && len(unlisted) == 0:
		case len(taken) > 0:
			open, advice = append(open, key), append(advice, "the resource "+list(unlisted))
		case s.cloud.labels[label] || s.cloud.labels[strings.ToLower(label)]:
			terms = append(terms, model.Term{Kind: model.Equal, Key: label, Value: text, FoldKey: true})
			applied = append(applied, label+"="+text)
		default:
			open, advice = append(open, key), append(advice, fmt.Sprintf("the label %q: %q", label, text))
		}
	}
	if terms != nil {
		s.addRule(servers, model.Rule{
			ID: s.ruleID("extra_specs", servers), Kind: model.OnHosts, Hosts: model.Selector{terms}, At: at,
			Text: fmt.Sprintf("must run on a host with %s, for flavor %s", list(applied), flavor.Name),
		})
	}
	if open != nil && s.placing {
		s.leaveToNova(servers, cmp.Or(at, servers[0].At), "extra-specs",
			"only some hosts can take flavor %s (%s), and berth cannot see which; in a native file, give those hosts %s", flavor.Name, list(open), list(advice))
	}
}
