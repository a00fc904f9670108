# A shop, its data and its batch work, for racks.yaml.
berth: 1

applications:
  edge: {units: 60, needs: {cpu: 8, memory: 16G}, ports: [80, 443]}
  storefront: {units: 900, labels: {tier: front}, needs: {cpu: 4, memory: 12G}}
  checkout: {units: 450, labels: {tier: front}, needs: {cpu: 4, memory: 8G}}
  catalogue: {units: 600, labels: {tier: front}, needs: {cpu: 2, memory: 16G}}
  sessions: {units: 240, needs: {cpu: 2, memory: 48G}}
  search: {units: 150, labels: {tier: data}, needs: {cpu: 16, memory: 128G}}
  postgres: {units: 90, labels: {tier: data}, needs: {cpu: 24, memory: 256G}}
  kafka: {units: 75, labels: {tier: data}, needs: {cpu: 12, memory: 96G}}
  etcd: {units: 5, needs: {cpu: 4, memory: 16G}}
  vault: {units: 3, needs: {cpu: 4, memory: 16G}}
  training: {units: 160, needs: {cpu: 20, memory: 128G, gpu: 2}}
  batch: {units: 1400, needs: {cpu: 6, memory: 20G}}

rules:
  - {spread: tier=front, each: application}
  - {anti-affinity: tier=front, each: application, max: 2}
  - {affinity: tier=data, hosts: disk=nvme}
  - {spread: tier=data, each: application}
  - {anti-affinity: tier=data, each: application}
  - {anti-affinity: postgres, with: search}
  - {affinity: sessions, with: storefront}
  - {anti-affinity: sessions}
  - {spread: edge}
  - {anti-affinity: etcd, scope: rack}
  - {spread: etcd}
  - {anti-affinity: vault, scope: zone}
  - {isolate: vault}
  - {anti-affinity: batch, with: postgres, soft: 2}
