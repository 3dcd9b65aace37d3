"""Declares a node's settings as ROS parameters, reads them back, and follows changes to them."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from dataclasses import Field, fields, replace
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from ...core.errors import InputError
from ...settings import NODE_SETTINGS, ValidatedSettings, parameter_names
from ..configuration.overrides import read_command_line
from ..configuration.parameter_checks import SHARED_FLAGS_VARIABLE, ParameterChecker

S = TypeVar("S", bound=ValidatedSettings)


def declare(node: Node, kind: type[ValidatedSettings]) -> None:
    """Declares each field of `kind` as a parameter. A node without parameters passes `ValidatedSettings`.

    It raises `InputError` if the process's command line has a setting for this node that would not take effect.
    """
    role = next((name for name, settings in NODE_SETTINGS.items() if settings is kind), node.get_name())
    overrides = read_command_line(sys.argv[1:])
    checker = ParameterChecker(role, node.get_fully_qualified_name(), overrides, SHARED_FLAGS_VARIABLE in os.environ)
    for warning in checker.check():
        node.get_logger().warning(warning)
    if foreign := checker.foreign_names():
        node.get_logger().info(f"leaving these shared parameters to other nodes: {', '.join(foreign)}")
    latest = checker.latest_values()
    for parameter in fields(kind):
        name = parameter.name
        try:
            node.declare_parameter(
                name, latest.get(name, parameter.default), _descriptor(parameter), ignore_override=name in latest
            )
        except ParameterException as error:
            raise InputError(f"parameter {name}: {error}") from None


def read(node: Node, kind: type[S]) -> S:
    """Returns the node's present parameters as settings. A value that is not allowed raises `InputError`."""
    return kind(**{name: node.get_parameter(name).value for name in parameter_names(kind)})


def changed(settings: S, changes: list[Parameter]) -> S:
    """Returns a copy of the settings with these changes. Changes to ROS's own parameters are left out."""
    names = parameter_names(type(settings))
    return replace(settings, **{change.name: change.value for change in changes if change.name in names})


def on_change(node: Node, current: Callable[[], S], apply: Callable[[S], None]) -> None:
    """Calls `apply` with the new settings whenever someone sets parameters of the running node.

    `current` returns the settings in force. A value that is not valid is refused before `apply` sees it, and `apply`
    can refuse a change by raising `InputError`. Either way, the caller of the service gets the reason.
    """

    def respond(changes: list[Parameter]) -> SetParametersResult:
        try:
            apply(changed(current(), changes))
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(respond)


def _descriptor(parameter: Field[Any]) -> ParameterDescriptor:
    properties = parameter.metadata
    descriptor = ParameterDescriptor(description=properties["description"], dynamic_typing="or_number" in properties)
    if "choices" in properties:
        descriptor.additional_constraints = f"One of: {', '.join(properties['choices'])}"
    if "range" in properties:
        lowest, highest = properties["range"]
        if isinstance(parameter.default, float):
            descriptor.dynamic_typing = True  # Otherwise ROS refuses 1 where it expects 1.0.
            descriptor.floating_point_range = [FloatingPointRange(from_value=lowest, to_value=highest)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=lowest, to_value=highest, step=1)]
    return descriptor
