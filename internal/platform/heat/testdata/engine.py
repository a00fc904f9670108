"""Creates and updates stacks with Heat's own engine, in this process.

Each line of standard input is a JSON list of folders. The first folder's
stack.yaml is created, with its env.yaml if there is one, and the stack is then
updated to each of the others. One line of JSON answers, with an entry for each
step: the stack's status, and the properties that each cloud resource received.

Parsing, validation, groups, nested stacks and functions are Heat's, on an
in-memory database. Cloud resources keep Heat's schemas and call no cloud, and
the engine calls itself directly where it would use the message queue.
"""
import json
import os
import sys
import uuid
from unittest import mock

import eventlet
from heatclient.common import template_utils
from oslo_config import cfg

from heat.common import config  # registers the options
from heat.common import context

cfg.CONF([], project="heat", default_config_files=[], default_config_dirs=[])
cfg.CONF.register_opt(cfg.IntOpt("rpc_response_timeout", default=60))  # the message queue would

from heat.engine import constraints, resource, resources, scheduler, service, stack
from heat.rpc import client as rpc_client
from heat.tests import utils

CLOUD_TYPES = """OS::Nova::Server OS::Nova::ServerGroup OS::Neutron::Port OS::Octavia::PoolMember
    OS::Heat::SoftwareConfig OS::Heat::SoftwareDeployment""".split()

live = {}  # the cloud: each resource's path and properties, by its ID


def path_of(res):
    """Names from the root down, without the level that a wrapper adds."""
    names, owner = [res.name], res.stack
    while owner.owner_id:
        names.insert(0, owner.parent_resource_name)
        owner = stack.Stack.load(owner.context, owner.owner_id)
    return ".".join(name for name in names if name != "berth_wrapped")


def stand_in(real):
    class StandIn(resource.Resource):
        properties_schema, attributes_schema = real.properties_schema, real.attributes_schema

        def handle_create(self):
            self.resource_id_set(str(uuid.uuid4()))
            live[self.resource_id] = path_of(self), dict(self.properties)

        def handle_update(self, definition, template_diff, changed):
            live[self.resource_id][1].update(changed)

        def handle_delete(self):
            live.pop(self.resource_id, None)

        def get_reference_id(self):
            return "id:" + live[self.resource_id][0] if self.resource_id in live else self.name

        def _resolve_attribute(self, name):
            if self.resource_id not in live:
                return None
            text = name + ":" + live[self.resource_id][0]
            return {"private": [text]} if name == "networks" else text
    return StandIn


def start_engine():
    for option, value in {"convergence_engine": False, "deferred_auth_method": "password"}.items():
        cfg.CONF.set_override(option, value)
    utils.setup_dummy_db()
    engine = service.EngineService("here", "engine")
    engine.engine_id, engine.thread_group_mgr = "here", service.ThreadGroupManager()
    for name in CLOUD_TYPES:
        real = resources.global_env().get_class(name)
        resources.global_env().register_class(name, stand_in(real))

    def call(_, ctx, message, **__):
        method, arguments = message
        return getattr(engine, method)(context.RequestContext.from_dict(ctx.to_dict()), **arguments)

    for patch in (
        mock.patch.multiple(rpc_client.EngineClient, __init__=lambda _: None, call=call, cast=call),
        mock.patch.object(constraints.CustomConstraint, "_is_valid", return_value=True),
        mock.patch.object(stack.Stack, "create_stack_user_project_id"),
        mock.patch.object(stack.Stack, "_send_notification_and_add_event"),
        mock.patch.object(scheduler.TaskRunner, "_sleep", lambda *_: eventlet.sleep(0)),
        mock.patch("heat.engine.notification.autoscaling.send"),
    ):
        patch.start()
    return engine


def caller():
    return utils.dummy_context(password="unused", roles=["admin", "member", "reader"])


def deploy(engine, identity, folder):
    """Loads a folder as the client does, and gives the stack's identity and the outcome."""
    files, template = template_utils.get_template_contents(os.path.join(folder, "stack.yaml"))
    environments = [name for name in [os.path.join(folder, "env.yaml")] if os.path.exists(name)]
    more, environment = template_utils.process_multiple_environments_and_files(environments)
    arguments = json.loads(json.dumps([template, environment, {**files, **more}], default=bytes.decode))
    if identity is None:
        identity = engine.create_stack(caller(), "s" + uuid.uuid4().hex, *arguments, {})
    else:
        engine.update_stack(caller(), identity, *arguments, {})
    while any(group.threads for group in engine.thread_group_mgr.groups.values()):
        eventlet.sleep(0.01)
    [shown] = engine.show_stack(caller(), identity)
    return identity, {
        "status": shown["stack_status"], "reason": shown["stack_status_reason"],
        "resources": {path: dict(properties, uuid=key) for key, (path, properties) in live.items()},
        "outputs": {output["output_key"]: output["output_value"] for output in shown.get("outputs", [])},
    }


def main():
    engine = start_engine()
    for line in sys.stdin:
        live.clear()
        identity, steps = None, []
        for folder in json.loads(line):
            try:
                identity, outcome = deploy(engine, identity, folder)
            except Exception as error:
                outcome = {"status": "REFUSED", "reason": str(getattr(error, "exc_info", [0, error])[1])}
            steps.append(outcome)
        print(json.dumps(steps), flush=True)


main()
