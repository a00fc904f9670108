package purchase

import (
	"slices"

	"github.com/berth-planner/berth/internal/ground"
	"github.com/berth-planner/berth/model"
)

// divide confines to each zone the items that a spread or a limit on zones forces into it.
// It reports whether some spread forces less than an even share.
func (d *demand) divide(even bool) (uneven bool) {
	const fewDomains = 16
	isDivided, parts := map[int32]bool{}, map[[3]int32]int{}
	blockOf, _ := d.Blocks()
	// Spreads come first, since they force more.
	for _, kind := range []model.RuleKind{model.Spread, model.Apart} {
		for i := range d.Rules {
			rule := &d.Rules[i]
			if rule.Kind != kind || rule.Scope == ground.HostScope || len(d.Scopes[rule.Scope].Domains) > fewDomains {
				continue
			}
			group, held := d.loneGroup(rule)
			if group == ground.None || isDivided[group] || blockOf[group] != ground.None {
				continue
			}
			at := d.itemOf[group]
			quotas, isWhole := d.quotas(rule, &d.items[at], held, even)
			uneven = uneven || !isWhole
			whole := d.items[at]
			for domain, quota := range quotas {
				if quota = min(quota-held[domain], d.items[at].count); quota <= 0 {
					continue
				}
				key := [3]int32{int32(whole.region), rule.Scope, int32(domain)}
				if _, known := parts[key]; !known {
					parts[key] = d.region(d.within(whole.region, rule.Scope, int32(domain)))
				}
				d.items[at].count -= quota
				isDivided[group], d.items = true, append(d.items, item{quota, whole.needs, parts[key], whole.perHost, group})
			}
			if isDivided[group] && whole.perHost < plenty && whole.count > 3*whole.perHost {
				d.addRow(float64(whole.count), false, func(host int32) float64 { return float64(d.fit(&whole, host)) })
			}
		}
	}
	d.items = slices.DeleteFunc(d.items, func(it item) bool { return it.count == 0 })
	return uneven
}

// loneGroup gives a rule's only group that is not fixed, or None, and its fixed units by domain.
func (d *demand) loneGroup(rule *ground.Rule) (lone int32, held []int64) {
	lone, held = ground.None, make([]int64, len(d.Scopes[rule.Scope].Domains))
	for _, group := range d.Sets[rule.A] {
		if d.Groups[group].Fixed == nil && lone != ground.None {
			return ground.None, nil
		} else if d.Groups[group].Fixed == nil {
			lone = group
		}
		for _, host := range d.Groups[group].Fixed {
			held[d.Scopes[rule.Scope].DomainOf[host]]++
		}
	}
	return lone, held
}

func (d *demand) within(region int, scope, domain int32) ground.HostSet {
	hosts := ground.NewHostSet(len(d.Hosts))
	for host := range d.regions[region].All() {
		if d.Scopes[scope].DomainOf[host] == domain {
			hosts.Add(host)
		}
	}
	return hosts
}

// quotas gives the units that each domain must hold, and whether an even Cover would ask no more.
func (d *demand) quotas(rule *ground.Rule, it *item, held []int64, even bool) (quotas []int64, isWhole bool) {
	quotas = make([]int64, len(held))
	units, limit, reach := int64(d.Size(rule.A)), int64(rule.Limit), d.reachOf(it.region, rule.Scope)
	binds := rule.Hard() && d.Plain(rule)
	if rule.Kind == model.Apart {
		var open []int
		for domain := range quotas {
			if reach.any[domain] || held[domain] > 0 {
				open = append(open, domain)
			}
		}
		for _, domain := range open {
			if binds || even && rule.Hard() {
				quotas[domain] = units - limit*int64(len(open)-1)
			}
		}
		return quotas, true
	}
	// Units in a domain that is not compared do not count.
	for domain := range quotas {
		binds = binds && (reach.sure[domain] || !reach.cordoned[domain] && held[domain] == 0)
	}
	domains, isWhole := int64(len(rule.Domains)), binds
	for _, domain := range rule.Domains {
		if isWhole = isWhole && reach.sure[domain]; even && reach.any[domain] || binds && reach.sure[domain] {
			quotas[domain] = (units - limit*(domains-1) + domains - 1) / domains
		}
	}
	return quotas, isWhole || domains < 2
}

// reach says of each domain whether a region has any host in it, a cordoned one, and one that is there and ready.
type reach struct{ any, cordoned, sure []bool }

func (d *demand) reachOf(region int, scope int32) reach {
	key := [2]int{region, int(scope)}
	if known, ok := d.reaches[key]; ok {
		return known
	}
	domains := len(d.Scopes[scope].Domains)
	r := reach{make([]bool, domains), make([]bool, domains), make([]bool, domains)}
	for host := range d.regions[region].All() {
		domain := d.Scopes[scope].DomainOf[host]
		if r.any[domain] = true; d.Hosts[host].Cordoned {
			r.cordoned[domain] = true
		} else if !d.isNew.Has(host) {
			r.sure[domain] = true
		}
	}
	d.reaches[key] = r
	return r
}
