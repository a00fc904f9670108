package kubernetes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/yamlnode"
)

// checkIdentity reports an object that the API could not tell the type or name of. It shows
// no value, since this may be a Secret.
func checkIdentity(o *object, diags *diag.List) bool {
	switch {
	case !o.IsMap() || o.kind == "" || o.apiVersion == "":
		diags.Errorf(o.Pos(), "bad-value", "this is no Kubernetes object: it needs apiVersion and kind")
	case !o.isBuiltIn():
		return true
	case workloadKinds[o.kind] == nil:
		checkKind(o, diags)
		return true
	case !objectName.MatchString(o.name) || !objectName.MatchString(o.namespace):
		diags.Errorf(o.at(), "bad-value", "a %s needs a name, and it and the namespace may hold only lower-case letters, digits, - and .", o.kind)
	case o.apiVersion != workloadKinds[o.kind].apiVersion:
		diags.Errorf(o.Get("apiVersion").At(), "version", "Kubernetes does not serve a %s as %s; write %s", o.kind, o.apiVersion, workloadKinds[o.kind].apiVersion)
	default:
		return true
	}
	return false
}

// servedKinds has all the kinds of the versions that hold what berth plans.
var servedKinds = map[string][]string{
	"v1": strings.Fields(`Binding ComponentStatus ConfigMap Endpoints Event LimitRange List Namespace Node NodeList PersistentVolume
		PersistentVolumeClaim Pod PodList PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount`),
	"apps/v1":   strings.Fields("ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"),
	"batch/v1":  strings.Fields("CronJob Job"),
	"policy/v1": strings.Fields("Eviction PodDisruptionBudget"),
}

// checkKind reports a kind that Kubernetes lacks. One that is like none may be a distribution's own.
func checkKind(o *object, diags *diag.List) {
	served := servedKinds[o.apiVersion]
	if served == nil || slices.Contains(served, o.kind) {
		return
	}
	if hint := diags.Hint(o.kind, served); hint != "" {
		diags.Errorf(o.at(), "bad-value", "there is no kind %q%s", o.kind, hint)
	} else {
		o.isForeign = true
	}
}

// checkSpec reports what the API would refuse in an object's spec, and whether that is nothing.
func checkSpec(o *object, spec *yamlnode.Shape, diags *diag.List) (sound bool) {
	sound = true
	refuse := func(t tree, format string, args ...any) {
		diags.Errorf(t.At(), "bad-value", format, args...)
		sound = false
	}
	whole := record("apiVersion kind status", fields{"metadata": metadataShape, "spec": spec})
	for finding := range whole.Check(o.tree, "a "+o.kind) {
		switch value := finding.Value; finding.Verdict {
		case yamlnode.WrongType:
			diags.Errorf(value.At(), "wrong-type", "%s", finding)
			sound = false
		case yamlnode.RepeatedKey:
			diags.Warnf(value.KeyPos(), "duplicate-key", "%s; the last one counts", finding)
		case yamlnode.UnknownKey:
			sound = reportUnknown(finding, diags) && sound
		case yamlnode.Accepted:
			if !value.IsNull() {
				checkMeaning(finding, refuse)
			}
		}
	}
	return sound
}

// reportUnknown only warns of a key that may be a later release's, and bears on no placement known.
func reportUnknown(finding yamlnode.Finding, diags *diag.List) (harmless bool) {
	key, shape := finding.Value.Name(), finding.Shape
	meant := diags.Nearest(key, shape.Keys())
	isOpen := slices.ContainsFunc(shape.Keys(), func(key string) bool { return shape.Fields[key] == nil }) && len(shape.Fields) > 5
	advice := diags.Hint(key, shape.Keys())
	switch {
	case podSpecShape.Fields[key] != nil && meant == "":
		advice = "; it belongs in the pod's spec"
	case isOpen && shape.Fields[meant] == nil && !slices.Contains([]string{"requests", "limits", "replicas", "podAffinity", "podAntiAffinity", "nodeAffinity"}, key):
		diags.Warnf(finding.Value.KeyPos(), "unknown-key", "%s that berth knows%s", finding, advice)
		return true
	}
	diags.Errorf(finding.Value.KeyPos(), "unknown-key", "%s%s", finding, advice)
	return false
}

// checkMeaning holds a value of the right type to the API's validation.
func checkMeaning(finding yamlnode.Finding, refuse func(tree, string, ...any)) {
	t := finding.Value
	need := func(keys ...string) {
		for _, key := range keys {
			if value := t.Get(key); value.IsNull() || value.IsList() && len(value.Items()) == 0 {
				refuse(t, "%s needs %s", finding.Name, key)
			}
		}
	}
	switch finding.Shape {
	case podSpecShape:
		need("containers")
		checkPorts(t, refuse)
		for _, entry := range slices.Concat(t.Get("resources", "requests").Entries(), t.Get("resources", "limits").Entries()) {
			if name := entry.Name(); name != "cpu" && name != "memory" && !strings.HasPrefix(name, "hugepages-") {
				refuse(entry, "a pod's own resources take only cpu, memory and hugepages; ask for %s in a container", name)
			}
		}
	case strategyShape:
		isZero := func(key string) bool {
			amount, _ := share(t.Get("rollingUpdate", key))
			return amount == 0 && !t.Get("rollingUpdate", key).IsNull()
		}
		if rolling := t.Get("rollingUpdate"); !rolling.IsNull() && t.Get("type").Text() == "Recreate" {
			refuse(rolling, "the strategy Recreate takes no rollingUpdate")
		} else if isZero("maxSurge") && isZero("maxUnavailable") {
			refuse(rolling, "maxSurge and maxUnavailable cannot both be 0")
		}
	case nodeTermsShape:
		need("nodeSelectorTerms")
	case podTermShape:
		need("topologyKey")
		matching, differing := texts(t.Get("matchLabelKeys")), texts(t.Get("mismatchLabelKeys"))
		if len(matching)+len(differing) > 0 {
			need("labelSelector")
		}
		if i := slices.IndexFunc(matching, func(key string) bool { return slices.Contains(differing, key) }); i >= 0 {
			refuse(t, "%s is in both matchLabelKeys and mismatchLabelKeys", matching[i])
		}
	case labelsShape:
		for _, entry := range t.Entries() {
			if !labelKey.MatchString(entry.Name()) {
				refuse(entry, "%q is not a label's key", entry.Name())
			}
		}
	}
	switch finding.Name {
	case "an item of matchExpressions", "an item of matchFields":
		need("key", "operator")
		checkValues(t, finding.Name == "an item of matchFields", refuse)
	case "an item of " + preferred:
		need("weight")
		if _, isPodTerm := finding.Shape.Fields["podAffinityTerm"]; isPodTerm {
			need("podAffinityTerm")
		}
	case "an item of ports":
		need("containerPort")
	case "an item of tolerations":
		if exists := t.Get("operator").Text() == "Exists"; exists && t.Get("value").Text() != "" {
			refuse(t, "a toleration with the operator Exists takes no value")
		} else if !exists && t.Get("key").Text() == "" {
			refuse(t, "a toleration with no key needs the operator Exists")
		} else if !t.Get("tolerationSeconds").IsNull() && t.Get("effect").Text() != noExecute {
			refuse(t, "tolerationSeconds goes only with the effect NoExecute")
		}
	case "an item of topologySpreadConstraints":
		need("maxSkew", "topologyKey", "whenUnsatisfiable")
		if len(t.Get("matchLabelKeys").Items()) > 0 {
			need("labelSelector")
		}
		if !t.Get("minDomains").IsNull() && t.Get("whenUnsatisfiable").Text() == "ScheduleAnyway" {
			refuse(t.Get("minDomains"), "minDomains goes only with DoNotSchedule")
		}
	case "topologySpreadConstraints":
		seen := map[[2]string]bool{}
		for _, item := range t.Items() {
			pair := [2]string{item.Get("topologyKey").Text(), item.Get("whenUnsatisfiable").Text()}
			if seen[pair] {
				refuse(item, "there is already a constraint for %s with %s", pair[0], pair[1])
			}
			seen[pair] = true
		}
	}
}

func checkPorts(spec tree, refuse func(tree, string, ...any)) {
	taken := map[[3]string]bool{}
	for _, container := range spec.Get("containers").Items() {
		for _, item := range container.Get("ports").Items() {
			number := item.Get("hostPort")
			if intOr(number, 0) == 0 {
				continue
			}
			port := [3]string{number.Text(), cmp.Or(item.Get("protocol").Text(), "TCP"), item.Get("hostIP").Text()}
			if taken[port] {
				refuse(number, "the pod has the hostPort %s twice", number.Text())
			} else if isTrue(spec.Get("hostNetwork")) && intOr(number, 0) != intOr(item.Get("containerPort"), 0) {
				refuse(number, "with hostNetwork, hostPort must equal containerPort")
			}
			taken[port] = true
		}
	}
}

func checkValues(t tree, isField bool, refuse func(tree, string, ...any)) {
	values := texts(t.Get("values"))
	switch operator := t.Get("operator").Text(); {
	case isField && len(values) != 1:
		refuse(t, "matchFields takes exactly one value; for several nodes, write a term for each")
	case (operator == "In" || operator == "NotIn") && len(values) == 0:
		refuse(t, "%s needs values", operator)
	case (operator == "Exists" || operator == "DoesNotExist") && len(values) > 0:
		refuse(t, "%s takes no values", operator)
	case operator == "Gt" || operator == "Lt":
		if _, err := strconv.ParseInt(strings.Join(values, " "), 10, 64); err != nil {
			refuse(t, "%s needs one value, a whole number in quotes", operator)
		}
	}
}
