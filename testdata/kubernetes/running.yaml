# kubectl get pods,pdb,pv,pvc -A -o yaml, cut to what berth reads.
apiVersion: v1
kind: List
items:
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-6f7c9d-4kq7z
    namespace: shop
    labels: {app: api, pod-template-hash: 6f7c9d}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6f7c9d, controller: true}]
  spec:
    nodeName: node-1
    containers: [{name: api, image: "shop/api:1.3", resources: {requests: {cpu: "1"}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-6f7c9d-b8m2x
    namespace: shop
    labels: {app: api, pod-template-hash: 6f7c9d}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6f7c9d, controller: true}]
  spec:
    nodeName: node-1
    containers: [{name: api, image: "shop/api:1.3", resources: {requests: {cpu: "1"}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: api-6f7c9d-tw5vd
    namespace: shop
    labels: {app: api, pod-template-hash: 6f7c9d}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: api-6f7c9d, controller: true}]
  spec:
    nodeName: node-2
    containers: [{name: api, image: "shop/api:1.3", resources: {requests: {cpu: "1"}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: queue-5d8b4-hj6np
    namespace: shop
    labels: {app: queue, pod-template-hash: 5d8b4}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: queue-5d8b4, controller: true}]
  spec:
    nodeName: node-1
    containers: [{name: queue, image: "shop/queue:1.3", resources: {requests: {cpu: 1500m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: db-0
    namespace: shop
    labels: {app: db}
    ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, controller: true}]
  spec:
    nodeName: node-3
    containers: [{name: db, image: "shop/db:1.3", resources: {requests: {cpu: "2"}}}]
    volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: logs-2xw9c
    namespace: shop
    labels: {app: logs}
    ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: logs, controller: true}]
  spec:
    nodeName: node-1
    containers: [{name: logs, image: "shop/logs:1.3", resources: {requests: {cpu: 200m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: logs-m4r7s
    namespace: shop
    labels: {app: logs}
    ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: logs, controller: true}]
  spec:
    nodeName: node-2
    containers: [{name: logs, image: "shop/logs:1.3", resources: {requests: {cpu: 200m}}}]
  status: {phase: Running}
- apiVersion: v1
  kind: Pod
  metadata:
    name: logs-q8z5f
    namespace: shop
    labels: {app: logs}
    ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: logs, controller: true}]
  spec:
    nodeName: node-3
    containers: [{name: logs, image: "shop/logs:1.3", resources: {requests: {cpu: 200m}}}]
  status: {phase: Running}
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: api, namespace: shop}
  spec:
    maxUnavailable: 1
    selector: {matchLabels: {app: api}}
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data-db-0, namespace: shop}
  spec: {accessModes: [ReadWriteOnce], volumeName: disk-7}
- apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk-7}
  spec:
    nodeAffinity:
      required:
        nodeSelectorTerms:
          - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [c]}]
