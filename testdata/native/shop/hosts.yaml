hosts:
  ash:   {zone: az1, labels: {rack: r1, disk: ssd}, resources: {cpu: 16, memory: 64G}}
  beech: {zone: az1, labels: {rack: r2, disk: ssd}, resources: {cpu: 16, memory: 64G}}
  cedar: {zone: az2, labels: {rack: r3, disk: ssd}, resources: {cpu: 16, memory: 64G}}
  elm:   {zone: az2, labels: {rack: r3}, resources: {cpu: 8, memory: 32G}}
  fir:   {zone: az3, labels: {rack: r4, disk: ssd}, resources: {cpu: 16, memory: 64G}}
  oak:   {zone: az3, labels: {rack: r4}, resources: {cpu: 8, memory: 32G}}
