# Every key of version 1. Later releases must read this file as it is: never edit it.
berth: 1
x-rack: &big {cpu: 32, memory: 128 GiB, disk: 2T}
hosts:
  a:
    zone: az1
    labels: {rack: r1, disk: ssd}
    tags: [management]
    arch: amd64
    spaces: [oam]
    resources: {<<: *big, gpu: 2}
    used: {cpu: 1500m}
    cost: 3
    state: ready
  b: {count: 2, zone: az2, labels: {rack: r2, disk: ssd}, resources: *big}
  held: {zone: az2, resources: *big, state: cordoned}
  dead: {zone: az3, state: down}
applications:
  db: {units: 3, stack: shop, labels: {tier: back}, needs: {cpu: 4, memory: 8G}, ports: [5432]}
  web: {units: 4, stack: shop, needs: {cpu: 500m, memory: 512}, ports: [80, 53/udp], to: ["lxd:any"]}
  train: {needs: {gpu: 1.5}, to: ["host:a"]}
  edge: {units: 3, to: ["zone:az1", "zone:az2"]}
  vm: {units: 2, to: ["kvm:db=1", "kvm:db/0"]}
  guest: {units: 2, to: vm}
  probe: {for-each: db}
  agent: {units: all}
rules:
  - {name: ssd, affinity: db, hosts: "disk=ssd,memory>=64G"}
  - {anti-affinity: agent, hosts: tag=management}
  - {affinity: probe, with: tier=back, scope: rack}
  - {anti-affinity: web, with: db, max: 1}
  - {name: whole, affinity: "*", each: stack, scope: zone, soft: 10}
  - {anti-affinity: [db, "train*"], max: 1, soft: true}
  - {spread: web, max-skew: 2}
  - {isolate: train, from: "stack!=shop,application=guest", soft: 100}
