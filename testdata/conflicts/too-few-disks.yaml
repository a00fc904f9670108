berth: 1
hosts:
  node-1: {zone: az1, labels: {disk: ssd}}
  node-2: {zone: az1}
  node-3: {zone: az2}
  node-4: {zone: az2, labels: {disk: ssd}}
applications:
  db: {units: 3}
  web: {units: 4}
rules:
  - {spread: web}
  - {affinity: db, hosts: disk=ssd}
  - {anti-affinity: db}
