berth: 1
applications:
  db:
    units: 3
    needs: {cpu: 8, memory: 32G}
  backup:
    needs: {cpu: 1, memory: 2G}
    to: ["lxd:db=1"]
  web:
    units: 4
    needs: {cpu: 2, memory: 4G}
    ports: [443]
rules:
  - {name: db-on-ssd, affinity: db, hosts: disk=ssd}
  - {name: db-racks, anti-affinity: db, scope: rack}
  - {name: web-zones, spread: web, soft: 5}
