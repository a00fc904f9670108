berth: 1
hosts:
  node: {count: 3, resources: {cpu: 8}}
applications:
  osd: {units: 3, needs: {cpu: 2}}
  api: {units: 3, needs: {cpu: 2}}
rules:
  - {anti-affinity: osd}
