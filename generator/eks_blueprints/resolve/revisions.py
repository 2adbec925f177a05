"""Fixes that roll running nodes. A folder is told of them, and takes them at `revision: 2`."""

from msgspec.structs import replace

from eks_blueprints.kubernetes.reserves import managed_pod_limit
from eks_blueprints.resolve.addresses import addressed_pods
from eks_blueprints.resolve.feedback import Feedback
from eks_blueprints.resolve.node_group import Group

# Cluster Autoscaler then waits for a new node's GPUs before it counts the node as ready. It waits
# for NVIDIA's resource alone, so a Neuron node with this label would never count.
_AUTOSCALER_GPU_LABEL = "k8s.amazonaws.com/accelerator"


def takes_fix(group: Group, fault: str, feedback: Feedback) -> bool:
    if feedback.revision < 2:
        effect = "replaces" if group.spec.provisioner == "fleet" else "rolls"
        fix = f"`revision: 2` fixes that, and {effect} its nodes."
        feedback.note(f"Group {group.name}: {fault} {fix}")
    return feedback.revision >= 2


def with_fixes(group: Group, feedback: Feedback) -> Group:
    provisioner = group.spec.provisioner
    if group.autoscaled and group.accelerator == "nvidia":
        fault = "Cluster Autoscaler may start surplus nodes while a new node's GPUs come up."
        relabelled_in_place = provisioner == "managed" and not group.spec.image.id
        if _AUTOSCALER_GPU_LABEL not in group.labels and (
            relabelled_in_place or takes_fix(group, fault, feedback)
        ):
            group = replace(group, labels=group.labels | {_AUTOSCALER_GPU_LABEL: "nvidia"})

    # nodeadm counts card 0's efa-only interface as one that can hold pods. Karpenter does not.
    pods = addressed_pods(group)
    own_limit = "settings.kubernetes.max-pods" in group.user_data
    if group.has_pod_subnet and not own_limit:
        group = replace(group, max_pods=min(pods, _default_max_pods(group)))
    elif provisioner != "karpenter" and not own_limit and pods < _default_max_pods(group):
        fault = f"its nodes have addresses for {pods} pods, but accept more, which never start."
        if takes_fix(group, fault, feedback):
            group = replace(group, max_pods=pods)

    if provisioner == "fleet":
        fault = (
            "when it is replaced, its new nodes are asked for while the old ones still hold their "
            "capacity, and it may come up short."
        )
        group = replace(group, waits_for_termination=takes_fix(group, fault, feedback))
    return group


def _default_max_pods(group: Group) -> int:
    most = min(each.max_pods for each in group.types)
    if group.spec.provisioner != "managed" or group.spec.image.id:
        return most
    return min(most, *map(managed_pod_limit, group.types))
