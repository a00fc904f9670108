hosts:
  a: {count: 4, zone: az1, tags: [compute, storage], resources: {cpu: 32, memory: 128G}}
  b: {count: 4, zone: az2, tags: [compute, storage], resources: {cpu: 32, memory: 128G}}
  c: {count: 4, zone: az3, tags: [compute, storage], resources: {cpu: 32, memory: 128G}}
