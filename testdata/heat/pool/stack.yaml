heat_template_version: 2018-08-31

description: Web servers, each a member of a load balancer's pool.

parameters:
  size: {type: number, default: 3}
  pool: {type: string, default: shop}

resources:
  web:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def: {type: web.yaml}

  members:
    type: OS::Heat::ResourceGroup
    properties:
      count: {get_param: size}
      resource_def:
        type: OS::Octavia::PoolMember
        properties:
          pool: {get_param: pool}
          protocol_port: 8080
          address: {get_attr: [web, address, "%index%"]}
