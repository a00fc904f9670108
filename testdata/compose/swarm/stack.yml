version: '3.8'
services:
  ingress:
    image: traefik:3
    ports:
      - {target: 443, published: 443, mode: host}
    deploy:
      mode: global
      placement:
        constraints: [node.role == manager]
  api:
    image: example/api
    deploy:
      replicas: ${API_REPLICAS:-2}
      resources:
        reservations: {cpus: '0.5', memory: 1G}
      placement:
        max_replicas_per_node: 1
        constraints:
          - node.role == worker # managers stay quiet
        preferences:
          - spread: node.labels.zone
  scorer:
    image: example/scorer
    deploy:
      resources:
        reservations:
          generic_resources:
            - discrete_resource_spec: {kind: gpu, value: 1}
