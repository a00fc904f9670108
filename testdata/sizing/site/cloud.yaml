berth: 1
applications:
  db: {units: 3, needs: {cpu: 8, memory: 96G}}
  web: {units: 30, needs: {cpu: 4, memory: 8G}}
  agent: {units: all, needs: {cpu: 1, memory: 2G}}
rules:
  - {anti-affinity: db}
