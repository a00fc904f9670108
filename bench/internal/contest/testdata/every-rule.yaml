# Every form of rule, hard and soft, with preferences that cannot all be met.
berth: 1
hosts:
  a: {count: 2, zone: az1, resources: {cpu: 8}, labels: {disk: ssd}, cost: 3}
  b: {count: 2, zone: az2, resources: {cpu: 6}, cost: 2}
  c: {zone: az3, resources: {cpu: 4}}
  d: {zone: az3, resources: {cpu: 64}, state: cordoned}
applications:
  agent: {units: all, needs: {cpu: 500m}}
  db: {units: 2, needs: {cpu: 2}, ports: [5432]}
  cache: {units: 2, needs: {cpu: 1}}
  web: {units: 4, needs: {cpu: 1}}
  vault: {units: 2}
  backup: {to: [lxd:db/0]}
rules:
  - {affinity: db, hosts: disk=ssd}
  - {anti-affinity: web, hosts: c}
  - {affinity: cache, with: web}
  - {anti-affinity: web, with: [web, db], max: 2}
  - {affinity: vault}
  - {anti-affinity: cache}
  - {spread: web, max-skew: 2}
  - {isolate: vault}
  - {affinity: vault, hosts: disk=ssd, soft: 2}
  - {anti-affinity: [web, db], hosts: zone=az1, soft: 3}
  - {affinity: [cache, db], with: db, soft: 5}
  - {anti-affinity: web, with: [web, cache], soft: 7}
  - {affinity: web, soft: 4}
  - {anti-affinity: vault, soft: 1}
  - {spread: [db, cache], max-skew: 0, soft: 6}
  - {isolate: db, from: web, scope: zone, soft: 2}
