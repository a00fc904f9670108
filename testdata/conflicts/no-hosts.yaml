berth: 1
applications: {api: {units: 3}, cache: {units: 2}, batch: {units: 2}}
rules:
  - {affinity: api, with: cache}
  - {anti-affinity: cache}
  - {affinity: cache, with: batch, scope: rack}
  - {anti-affinity: batch, with: api, scope: rack}
