# Metal, a guest on the metal, and a service in the guest, each by index.
applications:
  metal:
    charm: ubuntu
    num_units: 3
    constraints: tags=compute
  guest:
    charm: ubuntu
    num_units: 3
    constraints: cores=8 mem=32G
    to: ["kvm:metal=0", "kvm:metal=1", "kvm:metal=2"]
  rabbitmq:
    charm: rabbitmq-server
    num_units: 3
    to: ["guest=0", "guest=1", "guest=2"]
