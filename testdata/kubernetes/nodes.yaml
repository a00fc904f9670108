# kubectl get nodes -o yaml, cut to what berth reads.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Node
  metadata:
    name: control
    labels: {kubernetes.io/hostname: control, topology.kubernetes.io/zone: a}
  spec:
    taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]
  status:
    allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-1
    labels: {kubernetes.io/hostname: node-1, topology.kubernetes.io/zone: a}
  status:
    allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-2
    labels: {kubernetes.io/hostname: node-2, topology.kubernetes.io/zone: b}
  status:
    allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
- apiVersion: v1
  kind: Node
  metadata:
    name: node-3
    labels: {kubernetes.io/hostname: node-3, topology.kubernetes.io/zone: c}
  status:
    allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
