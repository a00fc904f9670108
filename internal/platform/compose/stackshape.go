package compose

import (
	"strconv"
	"strings"

	"github.com/berth-planner/berth/internal/yamlnode"
)

// The shapes of docker stack's newest file version. A written file must fit them.

var (
	stackText = &yamlnode.Shape{Want: "text", Fits: yamlnode.Tree.IsScalar}
	// A variable's value is known only at deployment, when docker stack converts it.
	stackNumber = &yamlnode.Shape{Want: "a number", Fits: func(t yamlnode.Tree) bool {
		_, err := strconv.ParseFloat(t.Word(), 64)
		return err == nil || t.Node.Tag() == "!!int" || strings.Contains(t.Text(), "$")
	}}
	stackSwitch = &yamlnode.Shape{Want: "true or false", Fits: func(t yamlnode.Tree) bool { _, ok := t.Node.Bool(); return ok || strings.Contains(t.Text(), "$") }}

	stackTexts      = yamlnode.ListOf(stackText)
	stackTextOrList = &yamlnode.Shape{Want: textOrList.Want, Fits: textOrList.Fits, Each: stackText}
	stackPairs      = &yamlnode.Shape{Want: "a map or a list", Fits: func(t yamlnode.Tree) bool { return !t.IsScalar() }, Each: stackText}

	stackUpdate = record(fields{"delay failure_action monitor order": stackText, "parallelism max_failure_ratio": stackNumber})
	stackDeploy = record(fields{"mode endpoint_mode": stackText, "replicas": stackNumber, "labels": stackPairs, "update_config rollback_config": stackUpdate,
		"restart_policy": record(fields{"condition delay window": stackText, "max_attempts": stackNumber}),
		"placement":      record(fields{"constraints": stackTexts, "preferences": listOfOne("spread", stackText), "max_replicas_per_node": stackNumber}),
		"resources": record(fields{"limits": record(fields{"cpus memory": stackText, "pids": stackNumber}),
			"reservations": record(fields{"cpus memory": stackText,
				"generic_resources": listOfOne("discrete_resource_spec", record(fields{"kind": stackText, "value": stackNumber}))})})})
	stackGrants  = yamlnode.ListOf(orOther(fields{"source target uid gid": stackText, "mode": stackNumber}))
	stackService = record(fields{
		"cgroup_parent cgroupns_mode container_name domainname hostname image ipc isolation mac_address network_mode pid": stackText,
		"restart stop_grace_period stop_signal user userns_mode working_dir":                                              stackText,
		"cap_add cap_drop depends_on devices external_links links security_opt":                                           stackTexts,
		"command dns dns_search entrypoint env_file tmpfs":                                                                stackTextOrList,

		"environment extra_hosts labels sysctls":   stackPairs,
		"init privileged read_only stdin_open tty": stackSwitch,
		"build expose shm_size ulimits":            nil,

		"configs secrets": stackGrants,
		"credential_spec": record(fields{"config file registry": stackText}),
		"deploy":          stackDeploy,
		"healthcheck":     record(fields{"interval timeout start_period start_interval": stackText, "test": stackTextOrList, "retries": stackNumber, "disable": stackSwitch}),
		"logging":         record(fields{"driver": stackText, "options": yamlnode.MapOf(stackText)}),
		"networks": &yamlnode.Shape{Want: stackPairs.Want, Fits: stackPairs.Fits,
			Each: orOther(fields{"aliases": stackTexts, "driver_opts": nil, "ipv4_address ipv6_address": stackText})},
		"oom_score_adj": stackNumber,
		"ports":         yamlnode.ListOf(orOther(fields{"mode protocol": stackText, "target published": stackNumber})),
		"volumes":       yamlnode.ListOf(orOther(fields{"type source target consistency": stackText, "read_only": stackSwitch, "bind volume tmpfs cluster": nil})),
	})
	stackFile = record(fields{"version": stackText, "services": yamlnode.MapOf(stackService),
		"networks": yamlnode.MapOf(record(fields{"name driver": stackText, "driver_opts": yamlnode.MapOf(stackText), "external": nil, "labels": stackPairs,
			"internal attachable": stackSwitch, "ipam": record(fields{"driver": stackText, "config": listOfOne("subnet", stackText)})})),
		"volumes": yamlnode.MapOf(record(fields{"name driver": stackText, "driver_opts": yamlnode.MapOf(stackText), "external": nil, "labels": stackPairs})),
		"secrets": yamlnode.MapOf(record(fields{"name file driver template_driver": stackText, "driver_opts external": nil, "labels": stackPairs})),
		"configs": yamlnode.MapOf(record(fields{"name file template_driver": stackText, "external": nil, "labels": stackPairs})),
	})
)

// fields gives one shape to several keys, which spaces part.
type fields map[string]*yamlnode.Shape

func record(groups fields) *yamlnode.Shape {
	all := yamlnode.Fields{}
	for names, shape := range groups {
		for name := range strings.FieldsSeq(names) {
			all[name] = shape
		}
	}
	return yamlnode.Record(all)
}

// orOther is the shape of a record that has a short form too.
func orOther(groups fields) *yamlnode.Shape {
	return &yamlnode.Shape{Fits: yamlnode.Tree.Exists, Fields: record(groups).Fields}
}

// conform spells each scalar as the type that docker stack wants there. Compose takes any.
func conform(t yamlnode.Tree, shape *yamlnode.Shape) yamlnode.Tree {
	if shape == nil {
		return t
	}
	if !t.IsScalar() {
		return t.MapChildren(func(child yamlnode.Tree) yamlnode.Tree {
			if shape.Fields != nil {
				return conform(child, shape.Fields[child.Name()])
			}
			return conform(child, shape.Each)
		})
	}
	truth, isSwitch := t.Node.Bool()
	switch isText := t.Node.Tag() == "!!str"; {
	case shape == stackText && (!isText || isSwitch && !t.Node.IsQuoted()):
		return withNode(t, yamlnode.String(t.Node.Text()))
	case shape == stackNumber && isText && !strings.Contains(t.Node.Text(), "$") && shape.Fits(t):
		return withNode(t, yamlnode.Plain(t.Word()))
	case shape == stackSwitch && isText && isSwitch:
		return withNode(t, yamlnode.Plain(strconv.FormatBool(truth)))
	}
	return t
}

// withNode gives an entry or item another value, and keeps its comments.
func withNode(t yamlnode.Tree, value yamlnode.Node) yamlnode.Tree {
	return yamlnode.Tree{Key: t.Key, Node: value.WithComments(t.Node)}
}
