# Three zones of ten racks. `count` stands for that many equal hosts.
hosts:
  a0: {count: 34, zone: az1, labels: {rack: a0, disk: ssd}, resources: &general {cpu: 32, memory: 128G}}
  a1: {count: 34, zone: az1, labels: {rack: a1, disk: ssd}, resources: *general}
  a2: {count: 34, zone: az1, labels: {rack: a2, disk: ssd}, resources: *general}
  a3: {count: 34, zone: az1, labels: {rack: a3, disk: ssd}, resources: *general}
  a4: {count: 34, zone: az1, labels: {rack: a4, disk: ssd}, resources: *general}
  a5: {count: 34, zone: az1, labels: {rack: a5, disk: ssd}, resources: *general}
  a6: {count: 33, zone: az1, labels: {rack: a6, disk: nvme}, resources: &storage {cpu: 48, memory: 512G}}
  a7: {count: 33, zone: az1, labels: {rack: a7, disk: nvme}, resources: *storage}
  a8: {count: 33, zone: az1, labels: {rack: a8, disk: nvme}, resources: *storage}
  a9: {count: 31, zone: az1, labels: {rack: a9, disk: ssd}, resources: &gpu {cpu: 64, memory: 384G, gpu: 4}}
  b0: {count: 34, zone: az2, labels: {rack: b0, disk: ssd}, resources: *general}
  b1: {count: 34, zone: az2, labels: {rack: b1, disk: ssd}, resources: *general}
  b2: {count: 34, zone: az2, labels: {rack: b2, disk: ssd}, resources: *general}
  b3: {count: 34, zone: az2, labels: {rack: b3, disk: ssd}, resources: *general}
  b4: {count: 34, zone: az2, labels: {rack: b4, disk: ssd}, resources: *general}
  b5: {count: 34, zone: az2, labels: {rack: b5, disk: ssd}, resources: *general}
  b6: {count: 33, zone: az2, labels: {rack: b6, disk: nvme}, resources: *storage}
  b7: {count: 33, zone: az2, labels: {rack: b7, disk: nvme}, resources: *storage}
  b8: {count: 33, zone: az2, labels: {rack: b8, disk: nvme}, resources: *storage}
  b9: {count: 30, zone: az2, labels: {rack: b9, disk: ssd}, resources: *gpu}
  c0: {count: 34, zone: az3, labels: {rack: c0, disk: ssd}, resources: *general}
  c1: {count: 34, zone: az3, labels: {rack: c1, disk: ssd}, resources: *general}
  c2: {count: 34, zone: az3, labels: {rack: c2, disk: ssd}, resources: *general}
  c3: {count: 34, zone: az3, labels: {rack: c3, disk: ssd}, resources: *general}
  c4: {count: 34, zone: az3, labels: {rack: c4, disk: ssd}, resources: *general}
  c5: {count: 34, zone: az3, labels: {rack: c5, disk: ssd}, resources: *general}
  c6: {count: 33, zone: az3, labels: {rack: c6, disk: nvme}, resources: *storage}
  c7: {count: 33, zone: az3, labels: {rack: c7, disk: nvme}, resources: *storage}
  c8: {count: 33, zone: az3, labels: {rack: c8, disk: nvme}, resources: *storage}
  c9: {count: 30, zone: az3, labels: {rack: c9, disk: ssd}, resources: *gpu}
