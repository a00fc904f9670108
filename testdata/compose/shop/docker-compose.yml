# One customer's shop. Every customer gets a copy of this stack.
version: '2'
services:
  db:
    image: postgres:16
    mem_reservation: 2g
    labels:
      io.rancher.scheduler.affinity:host_label: pool=customers,disk=ssd
      io.rancher.sidekicks: backup
  backup: # runs wherever db does
    image: example/backup
    mem_reservation: 256m
    volumes_from: [db]
  web:
    image: example/shop:${RELEASE}
    mem_reservation: 512m
    labels:
      io.rancher.scheduler.affinity:host_label: pool=customers
  proxy:
    image: nginx:1.27
    ports: ['443:443']
