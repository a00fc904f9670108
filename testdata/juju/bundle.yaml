# A small OpenStack cloud: three storage machines, which also carry the control
# plane in containers, and three hypervisors.
default-base: ubuntu@22.04

machines:
  "0": {constraints: tags=storage}
  "1": {constraints: tags=storage}
  "2": {constraints: tags=storage}

applications:
  ceph-osd:
    charm: ceph-osd
    channel: reef/stable
    num_units: 3
    to: ["0", "1", "2"]
    options:
      osd-devices: /dev/sdb /dev/sdc
  ceph-mon:
    charm: ceph-mon
    channel: reef/stable
    num_units: 3
    constraints: cores=4 mem=16G
    bindings: {"": oam, cluster: ceph}
    to: ["lxd:0", "lxd:1", "lxd:2"]
  mysql:
    charm: mysql-innodb-cluster
    channel: 8.0/stable
    num_units: 3
    constraints: cores=8 mem=48G
    to: ["lxd:0", "lxd:1", "lxd:2"]
  rabbitmq:
    charm: rabbitmq-server
    channel: 3.9/stable
    num_units: 3
    constraints: cores=4 mem=16G
    to: ["lxd:0", "lxd:1", "lxd:2"]
  keystone:
    charm: keystone
    channel: 2024.1/stable
    num_units: 2
    constraints: cores=2 mem=8G
    to: ["lxd:0", "lxd:1"]
  keystone-router: # a subordinate: it follows keystone
    charm: mysql-router
    channel: 8.0/stable
  nova-compute:
    charm: nova-compute
    channel: 2024.1/stable
    num_units: 3
    constraints: tags=compute mem=256G
    options:
      enable-live-migration: true

relations:
  - ["ceph-osd:mon", "ceph-mon:osd"]
  - ["keystone:shared-db", "keystone-router:shared-db"]
  - ["keystone-router:db-router", "mysql:db-router"]
  - ["nova-compute:amqp", "rabbitmq:amqp"]
  - ["nova-compute:ceph", "ceph-mon:client"]
