# Each rule is reasonable, and there is room to spare.
berth: 1

applications:
  db: {units: 3, needs: {cpu: 8, memory: 48G}}
  cache: {units: 2, needs: {cpu: 2, memory: 16G}}
  web: {units: 6, needs: {cpu: 2, memory: 4G}}
  reports: {units: 1, needs: {cpu: 16, memory: 32G}}

rules:
  - {spread: web}
  - {affinity: db, hosts: disk=ssd}
  - {anti-affinity: cache}
  - {anti-affinity: db}
  - {affinity: cache, with: web}
  - {affinity: reports, hosts: tag=gpu}
  - {anti-affinity: reports, with: db}

hosts:
  node-1: {zone: east, labels: {disk: ssd}, resources: &large {cpu: 32, memory: 128G}}
  node-2: {zone: east, labels: {disk: hdd}, resources: &small {cpu: 16, memory: 64G}}
  node-3: {zone: north, labels: {disk: ssd}, resources: *large}
  node-4: {zone: north, labels: {disk: hdd}, resources: *small}
  node-5: {zone: west, labels: {disk: ssd}, tags: [gpu], resources: *large}
  node-6: {zone: west, labels: {disk: hdd}, resources: *small}
