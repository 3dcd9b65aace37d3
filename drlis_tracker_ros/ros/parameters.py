"""Settings as ROS parameters."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from ..errors import InputError
from ..settings import Checked

S = TypeVar("S", bound=Checked)


def declare(node: Node, kind: type[Checked]) -> None:
    for parameter in fields(kind):
        about = parameter.metadata
        descriptor = ParameterDescriptor(description=about["description"])
        if "choices" in about:
            descriptor.additional_constraints = f"One of: {', '.join(about['choices'])}"
        descriptor.dynamic_typing = "or_number" in about
        if isinstance(parameter.default, float):
            descriptor.dynamic_typing = True  # or ROS refuses 1 for 1.0
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=about["range"][0], to_value=about["range"][1])
            ]
        elif "range" in about:
            descriptor.integer_range = [IntegerRange(from_value=about["range"][0], to_value=about["range"][1], step=1)]
        try:
            node.declare_parameter(parameter.name, parameter.default, descriptor)
        except ParameterException as error:
            raise InputError(f"parameter {parameter.name}: {error}") from None


def read(node: Node, kind: type[S]) -> S:
    return kind(**{parameter.name: node.get_parameter(parameter.name).value for parameter in fields(kind)})


def changed(settings: S, changes: list[Parameter]) -> S:
    names = {parameter.name for parameter in fields(settings)}
    return replace(settings, **{change.name: change.value for change in changes if change.name in names})
