rules:
  - {name: cache-by-database, affinity: redis, with: postgresql}
  - {name: cache-off-brokers, anti-affinity: redis, with: kafka}
