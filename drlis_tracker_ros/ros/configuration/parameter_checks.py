"""Decides whether a node may start with the parameters that it was given.

ROS drops a parameter that the node does not declare, and a section whose name matches no node, without a word. Here,
whatever was meant for this node but would not take effect is an error. What may be meant for other nodes is allowed.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.errors import InputError
from ...settings import NODE_SETTINGS, PARAMETERS, nodes_with, parameter_names, parse_value
from .overrides import ParameterOverride
from .spelling import is_misspelling, is_safety_limit, nearest_name

ROS_PARAMETERS = ("use_sim_time", "start_type_description_service")
ROS_PREFIXES = ("qos_overrides.",)
PACKAGE_NAMES = ("drlis", "drlis_tracker", "drlis_tracker_ros")
SHARED_FLAGS_VARIABLE = "DRLIS_SHARED_PARAMETER_FLAGS"
"""The launch file sets this environment variable. Any `-p` then comes from a larger launch file's `SetParameter`,
which goes to every node, so it is treated like a `/**` section."""


class ParameterChecker:
    """Checks the overrides on one node's command line.

    `role` is the node's default name, such as `follower`, and `node_name` is its actual, fully qualified name.
    """

    def __init__(
        self, role: str, node_name: str, overrides: Sequence[ParameterOverride], shared_flags: bool = False
    ) -> None:
        self._role, self._node_name, self._shared_flags = role, node_name, shared_flags
        self._names = parameter_names(NODE_SETTINGS[role]) if role in NODE_SETTINGS else []
        self._received = [override for override in overrides if override.reaches(node_name)]
        self._missed = [override for override in overrides if not override.reaches(node_name)]

    def check(self) -> list[str]:
        """Raises `InputError` with every error. Otherwise, it returns warnings about what may be mistakes."""
        errors, warnings = [], []
        given = {override.name for override in self._received}
        for override in self._received:
            name = override.name
            if name in self._names or name in ROS_PARAMETERS or name.startswith(ROS_PREFIXES):
                continue
            nearest = nearest_name(name, [*self._names, *ROS_PARAMETERS])
            problem = f"{name} ({override.location}) is not a parameter of the {self._role} node"
            hint = f"the nearest name is {nearest}"
            if self._is_addressed_to_this_node(override):
                owners = " and the ".join(nodes_with(name))
                errors.append(f"{problem}; " + (f"it belongs to the {owners} node" if owners else hint))
            elif name not in PARAMETERS and is_misspelling(name, nearest):
                if is_safety_limit(nearest) and nearest not in given:
                    errors.append(f"{problem}; {hint}. If {name} is for another node, set {nearest} as well")
                else:
                    warnings.append(f"{problem}, and is ignored; {hint}")
        errors += dict.fromkeys(
            f"{override.location} does not match this node, which is {self._node_name}. "
            f"Put this node's parameters in a section named {self._node_name} or /**/{self._short_name}"
            for override in self._missed
            if self._was_meant_for_this_node(override)
        )
        if errors:
            raise InputError("\n".join(errors))
        return warnings

    def foreign_names(self) -> list[str]:
        """Returns the names in shared sections that neither ROS nor any node of this package uses."""
        names = {override.name for override in self._received} - {*PARAMETERS, *ROS_PARAMETERS}
        return sorted(name for name in names if not name.startswith(ROS_PREFIXES))

    def latest_values(self) -> dict[str, Any]:
        """Returns the last value given for each parameter that more than one file or `-p` sets.

        ROS merges equal section names across files before it applies them. An earlier file can therefore beat a later
        `-p` or launch argument, depending on the order of its sections.
        """
        values = {}
        for name in self._names:
            overrides = [override for override in self._received if override.name == name]
            if len({override.origin for override in overrides}) > 1 and isinstance(overrides[-1].text, str):
                values[name] = parse_value(PARAMETERS[name], overrides[-1].text)
        return values

    @property
    def _short_name(self) -> str:
        return self._node_name.rpartition("/")[2]

    def _is_addressed_to_this_node(self, override: ParameterOverride) -> bool:
        return override.names_a_node or (override.section is None and not self._shared_flags)

    def _was_meant_for_this_node(self, override: ParameterOverride) -> bool:
        """Whether an override that does not reach this node has one of its parameters, under a name much like its."""
        if not any(is_misspelling(override.name, name) for name in self._names):
            return False
        names = [part for part in override.section_parts if "*" not in part]
        if not names:  # such as /*, which matches only nodes that have no namespace
            return True
        last, own_names = names[-1], (self._role, self._short_name)
        if last in NODE_SETTINGS and last not in own_names:
            return False
        exact = last.removeprefix("drlis_").removesuffix("_node") in own_names
        misspelt = any(name not in last and is_misspelling(last, name) for name in own_names)
        is_namespace = self._node_name.startswith(f"/{'/'.join(names)}/") and override.names_a_node
        if misspelt or is_namespace or (exact and len(override.section_parts) == 1):
            return True
        # A file for two robots has a section for each, so one for this node shows that the other is deliberate.
        has_own_section = any(other.origin == override.origin and other.section != "/**" for other in self._received)
        return (exact or last in PACKAGE_NAMES) and not has_own_section
