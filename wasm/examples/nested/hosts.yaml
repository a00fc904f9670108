# The output of `maas machines read` would do as well.
hosts:
  alder: {zone: az1, tags: [control], resources: &small {cpu: 24, memory: 64G}}
  birch: {zone: az1, tags: [compute], resources: &large {cpu: 32, memory: 128G}}
  cedar: {zone: az1, tags: [compute], resources: *large}
  elm: {zone: az2, tags: [control], resources: *small}
  fir: {zone: az2, tags: [compute], resources: *large}
  hazel: {zone: az2, tags: [compute], resources: *large}
  larch: {zone: az3, tags: [control], resources: *small}
  maple: {zone: az3, tags: [compute], resources: *large}
  oak: {zone: az3, tags: [compute], resources: *large}
