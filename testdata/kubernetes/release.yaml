# Everything fits on nodes.yaml. But the scheduler gives each node a web pod first,
# and then no node has room for search.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 4
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: shop/web:1.4
          resources:
            requests: {cpu: 1500m, memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app: search}
  template:
    metadata:
      labels: {app: search}
    spec:
      containers:
        - name: search
          image: shop/search:1.4
          resources:
            requests: {cpu: 3, memory: 8Gi}
