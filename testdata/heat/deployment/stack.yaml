heat_template_version: 2018-08-31

description: Database servers, kept apart, each configured once it is up.

parameters:
  size: {type: number, default: 3}

resources:
  apart:
    type: OS::Nova::ServerGroup
    properties:
      policies: [anti-affinity]

  db:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Nova::Server
        properties:
          name: db-%index%
          flavor: db.large # the smallest that holds the working set
          image: debian-12
          user_data_format: SOFTWARE_CONFIG
          scheduler_hints: {group: {get_resource: apart}}

  script:
    type: OS::Heat::SoftwareConfig
    properties:
      group: script
      config: apt-get install -y postgresql

  configure:
    type: OS::Heat::SoftwareDeploymentGroup
    properties:
      config: {get_resource: script}
      servers: {get_attr: [db, refs]}
