# Nine storage units, three in every zone, and a monitor in each zone.
applications:
  ceph-osd:
    charm: ceph-osd
    num_units: 9
    to: ["zone:az1", "zone:az2", "zone:az3"] # a list of only zones goes round
  ceph-mon:
    charm: ceph-mon
    num_units: 3
    constraints: mem=16G
    to: ["lxd:zone:az1", "lxd:zone:az2", "lxd:zone:az3"]
relations:
  - ["ceph-osd:mon", "ceph-mon:osd"]
