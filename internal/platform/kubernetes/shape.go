package kubernetes

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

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
		"matchExpressions": listOf("", fields{"key": keyShape, "values": yamlnode.ListOf(valueShape),
			"operator": oneOf("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")}),
		"matchFields": listOf("", fields{"key": oneOf("metadata.name"), "operator": oneOf("In", "NotIn"), "values": yamlnode.ListOf(textShape)})})
	nodeTermsShape = record("", fields{"nodeSelectorTerms": yamlnode.ListOf(nodeTermShape)})
	podTermShape   = record("", fields{"labelSelector": selectorShape, "namespaceSelector": selectorShape, "topologyKey": keyShape,
		"namespaces": yamlnode.ListOf(textShape), "matchLabelKeys": yamlnode.ListOf(keyShape), "mismatchLabelKeys": yamlnode.ListOf(keyShape)})
	podAffinityShape = record("", fields{required: yamlnode.ListOf(podTermShape),
		preferred: listOf("", fields{"weight": between(1, 100), "podAffinityTerm": podTermShape})})
	tolerationsShape = listOf("", fields{"key": &yamlnode.Shape{Want: keyShape.Want, Fits: func(t tree) bool { return t.IsScalar() && t.Text() == "" || keyShape.Fits(t) }},
		"operator": oneOf("Equal", "Exists", ""), "value": valueShape,
		"effect": oneOf(noSchedule, preferNoSchedule, noExecute, ""), "tolerationSeconds": between(math.MinInt32, math.MaxInt)})
	resourcesShape  = record("claims", fields{"requests": amountsShape, "limits": amountsShape})
	containersShape = listOf(`name image command args workingDir envFrom env resizePolicy restartPolicyRules volumeMounts volumeDevices
		livenessProbe readinessProbe startupProbe lifecycle terminationMessagePath terminationMessagePolicy imagePullPolicy
		securityContext stdin stdinOnce tty`, fields{"resources": resourcesShape, "restartPolicy": oneOf("Always", "OnFailure", "Never"),
		"ports": listOf("name", fields{"containerPort": between(1, 65535), "hostPort": between(0, 65535), "hostIP": textShape,
			"protocol": oneOf("TCP", "UDP", "SCTP", "")})})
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
	rollingShape  = record("", fields{"maxSurge": shareShape, "maxUnavailable": shareShape})
	strategyShape = record("", fields{"type": oneOf("RollingUpdate", "Recreate", ""), "rollingUpdate": rollingShape})
	updateShape   = record("", fields{"type": oneOf("RollingUpdate", "OnDelete", ""), "rollingUpdate": rollingShape.Extended(fields{"partition": countShape})})
	jobShape      = record(`activeDeadlineSeconds podFailurePolicy successPolicy backoffLimit backoffLimitPerIndex maxFailedIndexes manualSelector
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
