package generate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// plantDeployments is plant in Kubernetes' words, which have none for tenants that take whole hosts.
func (d *draft) plantDeployments() {
	d.Tenants, d.write = 0, d.writeObjects
	d.deal(d.carveHosts(), d.addDeployment)
}

const (
	hostnameKey = "kubernetes.io/hostname"
	zoneKey     = "topology.kubernetes.io/zone"
)

const deploymentText = `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: %[1]s
  labels: {app: %[1]s, app.kubernetes.io/managed-by: Helm}
spec:
  replicas: %[2]d
  strategy:
    rollingUpdate: {maxUnavailable: 1}
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
        - name: main
          image: registry.example/%[1]s:1.0
          ports:
            - {name: http, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /ready, port: http}
          resources:
            requests: {cpu: "%[3]d", memory: %[4]dGi}
`

// addDeployment gives a lot's pieces the rules that hold where they lie. Its fields are its whole manifest.
func (d *draft) addDeployment(of lot, homes []*host) {
	name := fmt.Sprint("svc-", len(d.services))
	app := d.addApp(name, homes, deploymentText, name, len(homes), of.size.cores, of.size.gib)
	if of.picky {
		app.fields += "      nodeSelector: {disk: ssd}\n"
	}
	if perZone := d.perZone(homes); len(homes) > 2 && slices.Max(perZone)-slices.Min(perZone) <= 1 && d.chance(d.Rules) {
		policy := "DoNotSchedule"
		if d.chance(d.Soft) {
			policy = "ScheduleAnyway"
		}
		app.fields += fmt.Sprintf("      topologySpreadConstraints:\n        - {maxSkew: 1, topologyKey: %s, whenUnsatisfiable: %s, labelSelector: {matchLabels: {app: %s}}}\n",
			zoneKey, policy, name)
	}
	var required, preferred []string
	avoid := func(other string) {
		term := fmt.Sprintf("{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}", hostnameKey, other)
		if d.chance(d.Soft) {
			preferred = append(preferred, fmt.Sprintf("{weight: %d, podAffinityTerm: %s}", 1+d.random.IntN(100), term))
		} else {
			required = append(required, term)
		}
	}
	if len(homes) > 1 && fullest(homes, byHost) == 1 && d.chance(d.Rules) {
		avoid(name)
	}
	if len(d.services) > 0 && d.chance(d.Rules/2) {
		if other := pick(d, d.services); !shareAHost(app, other) {
			avoid(other.name)
		}
	}
	if required != nil || preferred != nil {
		app.fields += fmt.Sprintf("      affinity:\n        podAntiAffinity:\n          requiredDuringSchedulingIgnoredDuringExecution: [%s]\n"+
			"          preferredDuringSchedulingIgnoredDuringExecution: [%s]\n", strings.Join(required, ", "), strings.Join(preferred, ", "))
	}
	d.services = append(d.services, app)
}

// writeObjects writes the nodes as kubectl's JSON, and then a document for each Deployment.
func (d *draft) writeObjects(file *bytes.Buffer) {
	nodes := make([]fields, len(d.hosts))
	for i, h := range d.hosts {
		nodes[i] = d.node(h)
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "    ")
	_ = encoder.Encode(fields{"apiVersion": "v1", "kind": "List", "items": nodes}) // text and numbers, to memory
	for _, app := range d.apps {
		file.WriteString(app.fields)
	}
}

type fields = map[string]any

// node is as long as a kubelet makes one.
func (d *draft) node(h *host) fields {
	const listedImages, created = 50, "2025-03-01T08:00:00Z"
	var images, conditions []fields
	for range listedImages {
		image := fmt.Sprint("registry.example/team/image-", d.random.IntN(500))
		digest := fmt.Sprintf("%016x%016x%016x%016x", d.random.Uint64(), d.random.Uint64(), d.random.Uint64(), d.random.Uint64())
		images = append(images, fields{"names": []string{image + "@sha256:" + digest, image + ":1.0"}, "sizeBytes": d.random.IntN(1 << 30)})
	}
	for _, kind := range []string{"NetworkUnavailable", "MemoryPressure", "DiskPressure", "PIDPressure", "Ready"} {
		status := "False"
		if kind == "Ready" {
			status = "True"
		}
		conditions = append(conditions, fields{"type": kind, "status": status, "reason": "KubeletReports", "message": "the kubelet reports " + kind + " as " + status,
			"lastHeartbeatTime": created, "lastTransitionTime": created})
	}
	room := fields{"cpu": fmt.Sprint(h.size.cores), "memory": fmt.Sprint(h.size.gib<<20, "Ki"), "pods": "110", "ephemeral-storage": "95491281146", "hugepages-1Gi": "0", "hugepages-2Mi": "0"}
	return fields{"apiVersion": "v1", "kind": "Node", "spec": fields{"providerID": "example://" + h.name},
		"metadata": fields{"name": h.name, "creationTimestamp": created, "resourceVersion": fmt.Sprint(d.random.IntN(1 << 30)),
			"labels": fields{hostnameKey: h.name, zoneKey: fmt.Sprint("az", h.zone+1), "topology.kubernetes.io/region": "east", "disk": h.disk(),
				"kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64", "beta.kubernetes.io/os": "linux", "beta.kubernetes.io/arch": "amd64",
				"node.kubernetes.io/instance-type": fmt.Sprintf("c%d-m%d", h.size.cores, h.size.gib), "rack": fmt.Sprintf("r%d-%d", h.zone+1, h.rack)},
			"annotations": fields{"node.alpha.kubernetes.io/ttl": "0", "volumes.kubernetes.io/controller-managed-attach-detach": "true",
				"csi.volume.kubernetes.io/nodeid": fmt.Sprintf(`{"disk.csi.example":%q}`, h.name)}},
		"status": fields{"allocatable": room, "capacity": room, "conditions": conditions, "images": images,
			"addresses": []fields{{"type": "Hostname", "address": h.name}}, "daemonEndpoints": fields{"kubeletEndpoint": fields{"Port": 10250}},
			"nodeInfo": fields{"architecture": "amd64", "operatingSystem": "linux", "osImage": "Debian GNU/Linux 12", "kernelVersion": "6.1.0-31-amd64",
				"containerRuntimeVersion": "containerd://2.0.4", "kubeletVersion": "v1.34.3", "machineID": fmt.Sprintf("%032x", d.random.Uint64())}}}
}
