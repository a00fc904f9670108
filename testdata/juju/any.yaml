# Containers go on any host that fits. any-rules.yaml says who their neighbours are.
applications:
  postgresql:
    charm: postgresql
    num_units: 2
    constraints: tags=storage
  kafka:
    charm: kafka
    num_units: 2
    constraints: tags=storage
  redis:
    charm: redis
    num_units: 2
    constraints: mem=4G
    to: ["lxd:any"]
