package hot

import (
	"slices"
	"strings"
)

// knownTypes are those of Nova and Heat that make no server beyond what berth plans.
var knownTypes = slices.Concat(
	prefixed("OS::Nova::", "Server ServerGroup Flavor KeyPair FloatingIP FloatingIPAssociation HostAggregate Quota"),
	prefixed("OS::Heat::", `ResourceGroup AutoScalingGroup ResourceChain None Value AccessPolicy CloudConfig CWLiteAlarm Delay
		DeployedServer HARestarter MultipartMime RandomString ScalingPolicy SoftwareComponent SoftwareConfig SoftwareDeployment
		SoftwareDeploymentGroup SoftwareDeployments StructuredConfig StructuredDeployment StructuredDeploymentGroup
		StructuredDeployments SwiftSignal SwiftSignalHandle TestResource UpdateWaitConditionHandle WaitCondition WaitConditionHandle`),
	prefixed("AWS::", `AutoScaling::LaunchConfiguration AutoScaling::ScalingPolicy CloudFormation::WaitCondition
		CloudFormation::WaitConditionHandle EC2::EIP EC2::EIPAssociation EC2::InternetGateway EC2::NetworkInterface EC2::RouteTable
		EC2::SecurityGroup EC2::Subnet EC2::SubnetRouteTableAssociation EC2::VPC EC2::VPCGatewayAttachment EC2::Volume
		EC2::VolumeAttachment IAM::AccessKey IAM::User S3::Bucket`),
)

// serverless are the services whose resources make no server in the project.
var serverless = prefixed("OS::", `Aodh:: Barbican:: Blazar:: Ceilometer:: Cinder:: Designate:: Glance:: Keystone:: Manila::
	Mistral:: Monasca:: Neutron:: Octavia:: Swift:: Vitrage:: Zaqar::`)

// unplanned are the types and services that make servers in ways that berth does not follow.
var unplanned = strings.Fields(`AWS::EC2::Instance AWS::AutoScaling::AutoScalingGroup AWS::CloudFormation::Stack
	AWS::ElasticLoadBalancing:: AWS::RDS:: OS::Heat::InstanceGroup OS::Heat::Stack OS::Magnum:: OS::Senlin:: OS::Sahara:: OS::Trove::`)

// propertiesOf lists the properties of the types that berth reads.
var propertiesOf = map[string][]string{
	ResourceGroup: strings.Fields("count index_var resource_def removal_policies removal_policies_mode"),
	ScalingGroup:  strings.Fields("resource min_size max_size desired_capacity cooldown rolling_updates"),
	Chain:         strings.Fields("resources concurrent resource_properties"),
	Server: strings.Fields(`name image block_device_mapping block_device_mapping_v2 flavor flavor_update_policy image_update_policy
		key_name admin_user availability_zone security_groups networks scheduler_hints metadata user_data_format user_data
		user_data_update_policy reservation_id config_drive diskConfig personality admin_pass software_config_transport tags
		deployment_swift_data`),
	ServerGroup: strings.Fields("name policies rules"),
}

func prefixed(prefix, names string) []string {
	all := strings.Fields(names)
	for i := range all {
		all[i] = prefix + all[i]
	}
	return all
}

func startsWithAny(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// checkType reports a resource that may make servers which the plan leaves out.
func (t *Tree) checkType(r *Resource) {
	switch {
	case slices.Contains(knownTypes, r.Type):
		t.checkKnownProperties(r)
	case startsWithAny(r.Type, serverless):
	case strings.HasPrefix(r.Type, "OS::Contrail") && !strings.HasSuffix(r.Type, "::ServiceInstance"): // networking, but for that one
	case startsWithAny(r.Type, unplanned):
		t.diags.Warnf(r.At, "unplanned-resource", "berth cannot plan %s, so any servers that %s makes are left out", r.Type, r.Application)
	case strings.HasSuffix(r.Type, ".yml") || strings.HasSuffix(r.Type, ".json"):
		t.diags.Errorf(r.At, "bad-value", "Heat takes %s for a template only if its name ends in .yaml or .template", r.Type)
	default:
		hint := t.diags.Hint(r.Type, knownTypes)
		if hint == "" || !strings.HasPrefix(r.Type, "OS::") {
			hint = "; if an environment file maps it, give that file too"
		}
		t.diags.Warnf(r.At, "unplanned-resource", "berth does not know the type %s, so any servers that %s makes are left out%s", r.Type, r.Application, hint)
	}
}

// checkKnownProperties catches a misspelt count or zone, which would otherwise pass for none.
func (t *Tree) checkKnownProperties(r *Resource) {
	valid, properties := propertiesOf[r.Type], r.Properties()
	if valid == nil {
		return
	}
	if properties.IsWrittenMap() {
		properties.eachWritten(func(name string, property *Expr) {
			if !slices.Contains(valid, name) {
				t.diags.Errorf(property.At, "unknown-key", "%s has no property %q%s", r.Type, name, t.diags.Hint(name, valid))
			}
		})
	} else if _, ok := asMap(properties.Value()); !ok {
		t.Need(r, "properties", properties.Wrong("properties must be a map"))
	}
}

func (t *Tree) checkGroup(r *Resource) {
	t.checkKnownProperties(r)
	if id := r.RemovedID(); id != "" {
		t.diags.Warnf(r.Property("removal_policies").At, "removal-by-id",
			"only the running stack knows which member of %s is %q, so the plan keeps it; list the member's name instead", r.Application, id)
	}
	if definition := r.memberDefinition(); r.Type == ResourceGroup && definition.IsWrittenMap() {
		checkKeys(definition.Node, []string{"type", "properties", "metadata"}, "resource_def", t.diags)
	}
}
