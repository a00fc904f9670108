package kubernetes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/model"
)

// claim is a pod's use of a PersistentVolumeClaim.
type claim struct {
	name string
	at   model.Position
	// generated says that a controller makes the claim if it does not exist.
	generated bool
}

func sameClaim(a, b claim) bool { return a.name == b.name }

// claimsOf lists a pod's claims. An ephemeral volume's goes with the pod, and so binds nothing.
func claimsOf(spec tree) (claims []claim) {
	for _, volume := range spec.Get("volumes").Items() {
		if name := volume.Get("persistentVolumeClaim", "claimName"); name.IsScalar() {
			claims = append(claims, claim{name: name.Text(), at: name.At()})
		}
	}
	return claims
}

// claimUse is the units that use one claim.
type claimUse struct {
	claim
	ref   ref
	units model.Selector
	names []string
	pods  []*pod
	// shared says that a whole workload uses it, which may grow.
	shared bool
	// arrives says that a plan must place one of them.
	arrives bool
}

func (c *cluster) claimUses() (uses []*claimUse) {
	known := map[ref]*claimUse{}
	note := func(w *workload, p *pod, name string, arrives bool) {
		for _, used := range p.claims {
			id := ref{"PersistentVolumeClaim", w.owner.namespace, used.name}
			if known[id] == nil {
				known[id] = &claimUse{claim: used, ref: id}
				uses = append(uses, known[id])
			}
			use := known[id]
			use.units, use.names = append(use.units, model.Names(name)...), append(use.names, name)
			use.pods = append(use.pods, p)
			use.shared, use.arrives = use.shared || name == w.name, use.arrives || arrives
		}
	}
	for _, w := range c.workloads {
		switch {
		case w.isBoundToNodes():
		case w.isListed():
			live := map[string]bool{}
			for _, p := range w.running {
				live[p.key] = c.isLive(p.host) && !w.renewed
			}
			for _, p := range w.members {
				note(w, p, w.name+"/"+p.key, !live[p.key])
			}
		default:
			note(w, w.typical, w.name, c.mayArrive(w.typical.group))
		}
	}
	return uses
}

// lowerVolumes keeps each pod where its volumes can be reached.
func (c *cluster) lowerVolumes() {
	reserved := map[ref]*object{}
	for _, volume := range c.byKind["PersistentVolume"] {
		to := volume.Get("spec", "claimRef")
		reserved[ref{"PersistentVolumeClaim", cmp.Or(to.Get("namespace").Text(), defaultNamespace), to.Get("name").Text()}] = volume
	}
	var missing, unbound []*claimUse
	for _, use := range c.claimUses() {
		volume, claimed, volumeName := reserved[use.ref], c.objects[use.ref], ""
		if claimed != nil {
			volumeName = claimed.Get("spec", "volumeName").Text()
			c.lowerAccessModes(use, claimed)
		}
		if volumeName != "" {
			volume = c.find("PersistentVolume", defaultNamespace, volumeName)
		}
		switch {
		case volume != nil:
			c.lowerVolume(use, volume)
		case volumeName != "" || claimed == nil && (!use.generated || !use.arrives):
			missing = append(missing, use)
		default:
			unbound = append(unbound, use)
		}
	}
	c.warnOfClaims(missing, "missing-volume", "the files lack the claim or its volume for %s, so berth cannot tell which nodes reach it; "+
		"add `kubectl get pv,pvc -A -o json`. A pod whose claim does not exist stays Pending")
	c.warnOfClaims(unbound, "unbound-claim", "no volume is bound yet to %s; berth assumes that one can be made for any node")
}

func (c *cluster) warnOfClaims(uses []*claimUse, code, format string) {
	var names []string
	for _, use := range uses {
		names = append(names, use.ref.qualified())
	}
	if len(uses) > 0 {
		c.diags.Warnf(uses[0].at, code, format, phrase.List(names, mostNames))
	}
}

// topologyLabels confine a volume that has them. The second of each pair is the former name.
var topologyLabels = [][2]string{{zoneLabel, "failure-domain.beta.kubernetes.io/zone"}, {"topology.kubernetes.io/region", "failure-domain.beta.kubernetes.io/region"}}

func (c *cluster) lowerVolume(use *claimUse, volume *object) {
	var filters []nodeFilter
	if terms := volume.Get("spec", "nodeAffinity", "required"); !terms.IsNull() {
		filters = append(filters, c.filter("", terms.At(), readNodeTerms(terms.Get("nodeSelectorTerms").Items()...)...))
	}
	var unlabelled selector
	for _, keys := range topologyLabels {
		unlabelled = append(unlabelled, requirement{key: keys[0], operator: "DoesNotExist"}, requirement{key: keys[1], operator: "DoesNotExist"})
	}
	for _, keys := range topologyLabels {
		for _, key := range keys {
			if label := volume.Get("metadata", "labels", key); label.IsScalar() {
				values := strings.Split(label.Text(), "__")
				f := c.filter("", label.At(), selector{{key, "In", values}}, selector{{keys[0], "In", values}}, unlabelled)
				f.text = selector{{key, "In", values}}.String()
				filters = append(filters, f)
			}
		}
	}
	for _, p := range use.pods {
		p.reach = append(p.reach, filters...)
	}
	for _, f := range filters {
		c.add(model.Rule{ID: "volume:" + volume.name, Kind: model.OnHosts, Units: use.units, Hosts: f.hosts, At: f.at, NoRemedy: true,
			Text: fmt.Sprintf("%s uses the claim %s, whose volume %s needs a node with %s", phrase.List(use.names, mostNames), use.name, volume.name, f.text)})
	}
}

// lowerAccessModes keeps the pods of a claim on the one node that it can be attached to. The
// scheduler ignores ReadWriteOnce, but a pod on a second node would never start.
func (c *cluster) lowerAccessModes(use *claimUse, claimed *object) {
	list := claimed.Get("spec", "accessModes")
	modes := texts(list)
	if len(modes) != 1 || !slices.Contains([]string{"ReadWriteOnce", "ReadWriteOncePod"}, modes[0]) || len(use.units) == 1 && !use.shared {
		return
	}
	rule := model.Rule{ID: "claim:" + use.ref.qualified(), Kind: model.Together, Units: use.units, Scope: "host", At: list.At(),
		Text:   fmt.Sprintf("the claim %s is ReadWriteOnce, so the pods of %s must share a node", use.name, phrase.List(use.names, mostNames)),
		Remedy: fmt.Sprintf("give the claim %s a volume that is ReadWriteMany", use.name)}
	if modes[0] == "ReadWriteOncePod" {
		rule.Text = fmt.Sprintf("the claim %s is ReadWriteOncePod, so only one pod of %s can run", use.name, phrase.List(use.names, mostNames))
		alone := rule
		alone.Kind, alone.Limit = model.Apart, 1
		c.add(alone)
	}
	c.add(rule)
}
