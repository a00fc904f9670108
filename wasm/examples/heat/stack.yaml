heat_template_version: 2018-08-31

description: Web servers behind a load balancer.

resources:
  apart:
    type: OS::Nova::ServerGroup
    properties:
      policies: [anti-affinity]

  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: 3
      resource_def:
        type: OS::Nova::Server
        properties:
          flavor: web.small
          image: debian-12
          user_data_format: SOFTWARE_CONFIG
          scheduler_hints: {group: {get_resource: apart}}

  script:
    type: OS::Heat::SoftwareConfig
    properties: {group: script, config: apt-get install -y nginx}

  configure:
    type: OS::Heat::SoftwareDeploymentGroup
    properties:
      config: {get_resource: script}
      servers: {get_attr: [web, refs]}

  members:
    type: OS::Heat::ResourceGroup
    properties:
      count: 3
      resource_def:
        type: OS::Octavia::PoolMember
        properties:
          pool: shop
          protocol_port: 80
          address: {get_attr: [web, first_address, "%index%"]}
