package kubernetes

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/diag"
	"github.com/berth-planner/berth/internal/phrase"
	"github.com/berth-planner/berth/internal/yamlnode"
)

type fields = yamlnode.Fields

const (
	required  = "requiredDuringSchedulingIgnoredDuringExecution"
	preferred = "preferredDuringSchedulingIgnoredDuringExecution"
)

var (
	labelValue = regexp.MustCompile(`^([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?$`)
	labelKey   = regexp.MustCompile(`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$`)
	objectName = regexp.MustCompile(`^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$`)
	percentage = regexp.MustCompile(`^\d{1,9}%$`)
)

// The types that the API wants of the fields that bear on placement. Others may hold anything.
var (
	textShape  = &yamlnode.Shape{Want: "text, in quotes if it looks like a number or a boolean", Fits: isString}
	valueShape = &yamlnode.Shape{Want: "a label's value: up to 63 letters, digits, - _ and . in quotes if it looks like a number or a boolean",
		Fits: func(t tree) bool { return isString(t) && labelValue.MatchString(t.Text()) }}
	keyShape   = &yamlnode.Shape{Want: "a label's key", Fits: func(t tree) bool { return labelKey.MatchString(t.Text()) }}
	flagShape  = &yamlnode.Shape{Want: "true or false", Fits: func(t tree) bool { _, ok := t.Node.Bool(); return ok && !t.Node.IsQuoted() }}
	countShape = between(0, math.MaxInt32)
	shareShape = &yamlnode.Shape{Want: "a whole number or a percentage",
		Fits: func(t tree) bool { return countShape.Fits(t) || percentage.MatchString(t.Text()) }}
	labelsShape  = yamlnode.MapOf(valueShape)
	amountsShape = yamlnode.MapOf(nil)
	policyShape  = oneOf("Honor", "Ignore")

	selectorShape = record("", fields{"matchLabels": labelsShape, "matchExpressions": listOf("", fields{
		"key": keyShape, "operator": oneOf("In", "NotIn", "Exists", "DoesNotExist"), "values": yamlnode.ListOf(valueShape)})})
	nodeTermShape = record("", fields{
		"matchExpressions": listOf("", fields{"key": keyShape, "values": yamlnode.ListOf(textShape),
			"operator": oneOf("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")}),
		"matchFields": listOf("", fields{"key": oneOf("metadata.name"), "operator": oneOf("In", "NotIn"), "values": yamlnode.ListOf(textShape)})})
	nodeTermsShape = record("", fields{"nodeSelectorTerms": yamlnode.ListOf(nodeTermShape)})
	podTermShape   = record("", fields{"labelSelector": selectorShape, "namespaceSelector": selectorShape, "topologyKey": keyShape,
		"namespaces": yamlnode.ListOf(textShape), "matchLabelKeys": yamlnode.ListOf(keyShape), "mismatchLabelKeys": yamlnode.ListOf(keyShape)})
	podAffinityShape = record("", fields{required: yamlnode.ListOf(podTermShape),
		preferred: listOf("", fields{"weight": between(1, 100), "podAffinityTerm": podTermShape})})
	tolerationsShape = listOf("", fields{"key": textShape, "operator": oneOf("Equal", "Exists", ""), "value": valueShape,
		"effect": oneOf(noSchedule, preferNoSchedule, noExecute, ""), "tolerationSeconds": between(math.MinInt32, math.MaxInt)})
	resourcesShape  = record("claims", fields{"requests": amountsShape, "limits": amountsShape})
	containersShape = listOf(`name image command args workingDir envFrom env resizePolicy restartPolicyRules volumeMounts volumeDevices
		livenessProbe readinessProbe startupProbe lifecycle terminationMessagePath terminationMessagePolicy imagePullPolicy
		securityContext stdin stdinOnce tty`, fields{"resources": resourcesShape, "restartPolicy": oneOf("Always", "OnFailure", "Never"),
		"ports": listOf("name", fields{"containerPort": between(1, 65535), "hostPort": between(0, 65535), "hostIP": textShape,
			"protocol": oneOf("TCP", "UDP", "SCTP")})})
	podSpecShape = record(`ephemeralContainers restartPolicy terminationGracePeriodSeconds activeDeadlineSeconds dnsPolicy serviceAccountName
		serviceAccount automountServiceAccountToken hostPID hostIPC shareProcessNamespace securityContext imagePullSecrets hostname subdomain
		hostAliases dnsConfig readinessGates enableServiceLinks preemptionPolicy setHostnameAsFQDN os hostUsers hostnameOverride`, fields{
		"containers": containersShape, "initContainers": containersShape, "resources": resourcesShape, "overhead": amountsShape,
		"nodeSelector": labelsShape, "nodeName": textShape, "hostNetwork": flagShape, "tolerations": tolerationsShape,
		"schedulerName": textShape, "priorityClassName": textShape, "priority": between(math.MinInt32, math.MaxInt32), "runtimeClassName": textShape,
		"volumes": yamlnode.ListOf(nil), "schedulingGates": yamlnode.ListOf(nil), "resourceClaims": yamlnode.ListOf(nil),
		"affinity": record("", fields{"podAffinity": podAffinityShape, "podAntiAffinity": podAffinityShape, "nodeAffinity": record("", fields{
			required: nodeTermsShape, preferred: listOf("", fields{"weight": between(1, 100), "preference": nodeTermShape})})}),
		"topologySpreadConstraints": listOf("", fields{"maxSkew": between(1, math.MaxInt32), "topologyKey": keyShape,
			"whenUnsatisfiable": oneOf("DoNotSchedule", "ScheduleAnyway"), "labelSelector": selectorShape, "minDomains": between(1, math.MaxInt32),
			"nodeAffinityPolicy": policyShape, "nodeTaintsPolicy": policyShape, "matchLabelKeys": yamlnode.ListOf(keyShape)})})
	metadataShape = record(`name generateName namespace annotations uid resourceVersion generation selfLink creationTimestamp deletionTimestamp
		deletionGracePeriodSeconds ownerReferences finalizers managedFields`, fields{"labels": labelsShape})
	templateShape = record("", fields{"metadata": metadataShape, "spec": podSpecShape})
	replicasShape = record("minReadySeconds", fields{"replicas": countShape, "selector": selectorShape, "template": templateShape})
	strategyShape = record("", fields{"type": oneOf("RollingUpdate", "Recreate", "OnDelete"),
		"rollingUpdate": record("partition", fields{"maxSurge": shareShape, "maxUnavailable": shareShape})})
	jobShape = record(`activeDeadlineSeconds podFailurePolicy successPolicy backoffLimit backoffLimitPerIndex maxFailedIndexes manualSelector
		ttlSecondsAfterFinished completionMode podReplacementPolicy managedBy`, fields{
		"parallelism": countShape, "completions": countShape, "suspend": flagShape, "selector": selectorShape, "template": templateShape})
	budgetShape = record("unhealthyPodEvictionPolicy", fields{"selector": selectorShape, "minAvailable": shareShape, "maxUnavailable": shareShape})
)

// record is the shape of a map with those fields, and with other keys that berth does not read.
func record(unread string, read fields) *yamlnode.Shape {
	for key := range strings.FieldsSeq(unread) {
		read[key] = nil
	}
	return yamlnode.Record(read)
}

func listOf(unread string, read fields) *yamlnode.Shape { return yamlnode.ListOf(record(unread, read)) }

func oneOf(words ...string) *yamlnode.Shape {
	named := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "" })
	return &yamlnode.Shape{Want: phrase.Either(named, len(named)), Fits: func(t tree) bool { return t.IsScalar() && slices.Contains(words, t.Text()) }}
}

func between(least, most int) *yamlnode.Shape {
	want := "a whole number with no quotes"
	if most < math.MaxInt32 {
		want += ", from " + strconv.Itoa(least) + " to " + strconv.Itoa(most)
	} else if least >= 0 {
		want += ", " + strconv.Itoa(least) + " or more"
	}
	return &yamlnode.Shape{Want: want, Fits: func(t tree) bool {
		value, ok := t.Node.Int()
		return ok && !t.Node.IsQuoted() && least <= value && value <= most
	}}
}

// isString reads as kubectl does, to which yes and off are booleans.
func isString(t tree) bool {
	_, isFlag := t.Node.Bool()
	return t.IsScalar() && (t.Node.IsQuoted() || !isFlag && t.Node.Tag() != "!!int" && t.Node.Tag() != "!!float")
}

// checkIdentity reports an object that the API could not tell the type or name of. It shows
// no value, since this may be a Secret.
func checkIdentity(o *object, diags *diag.List) bool {
	switch {
	case !o.IsMap() || o.kind == "" || o.apiVersion == "":
		diags.Errorf(o.Pos(), "bad-value", "this is no Kubernetes object: it needs apiVersion and kind")
	case !o.isBuiltIn():
		return true
	case workloadKinds[o.kind] == nil:
		for kind := range workloadKinds {
			if strings.EqualFold(kind, o.kind) {
				diags.Errorf(o.at(), "bad-value", "there is no kind %q; did you mean %q?", o.kind, kind)
			}
		}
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
	case nodeTermsShape:
		need("nodeSelectorTerms")
	case podTermShape:
		need("topologyKey")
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
