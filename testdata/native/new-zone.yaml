hosts:
  yew: {zone: az4, labels: {rack: r5, disk: ssd}, resources: {cpu: 16, memory: 64G}}
