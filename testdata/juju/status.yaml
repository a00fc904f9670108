# juju status --format yaml, cut down to what berth reads. metal/1 and metal/2
# have been replaced since nested.yaml was deployed, and one guest is missing.
model: {name: prod, type: iaas, version: 3.6.1}
machines:
  "0":
    hostname: a-0
    hardware: arch=amd64 cores=32 mem=131072M tags=compute,storage availability-zone=az1
    containers: {0/kvm/0: {}}
  "4":
    hostname: b-0
    hardware: arch=amd64 cores=32 mem=131072M tags=compute,storage availability-zone=az2
    containers: {4/kvm/2: {}}
  "9":
    hostname: c-0
    hardware: arch=amd64 cores=32 mem=131072M tags=compute,storage availability-zone=az3
applications:
  metal:
    charm: ubuntu
    units: {metal/0: {machine: "0"}, metal/3: {machine: "4"}, metal/7: {machine: "9"}}
  guest:
    charm: ubuntu
    units: {guest/0: {machine: 0/kvm/0}, guest/5: {machine: 4/kvm/2}}
  rabbitmq:
    charm: rabbitmq-server
    units: {rabbitmq/0: {machine: 0/kvm/0}}
