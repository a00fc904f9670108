# A small private cloud. `control=1` is the machine of
# control's second unit, wherever that turns out to be.
applications:
  control:
    charm: ubuntu
    num_units: 3
    constraints: tags=control
  mysql:
    charm: mysql-innodb-cluster
    num_units: 3
    constraints: cores=8 mem=32G
    to: [lxd:control=0, lxd:control=1, lxd:control=2]
  keystone:
    charm: keystone
    num_units: 3
    constraints: cores=4 mem=8G
    to: [lxd:control=0, lxd:control=1, lxd:control=2]
  guest:
    charm: ubuntu
    num_units: 2
    constraints: cores=8 mem=16G
    to: [kvm:control=0, kvm:control=2]
  grafana: # inside the second guest
    charm: grafana
    num_units: 1
    to: [guest=1]
  nova:
    charm: nova-compute
    num_units: 5
    constraints: tags=compute
  ceph:
    charm: ceph-osd
    num_units: 3
    constraints: cores=8 mem=48G
    to: [lxd:nova=0, lxd:nova=1, lxd:nova=2]
