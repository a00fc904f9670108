heat_template_version: 2018-08-31

resources:
  server:
    type: OS::Nova::Server
    properties:
      flavor: web.small
      image: debian-12

outputs:
  address:
    value: {get_attr: [server, first_address]}
