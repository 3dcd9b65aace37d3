"""`Settings` as ROS parameters."""

from __future__ import annotations

from dataclasses import fields

from rcl_interfaces.msg import IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from ..errors import InputError
from ..settings import Settings

NAMES = tuple(parameter.name for parameter in fields(Settings))


def declare(node: Node) -> None:
    for parameter in fields(Settings):
        about = parameter.metadata
        descriptor = ParameterDescriptor(description=about["description"])
        if "choices" in about:
            descriptor.additional_constraints = f"One of: {', '.join(about['choices'])}"
        if "range" in about:
            descriptor.integer_range = [IntegerRange(from_value=about["range"][0], to_value=about["range"][1], step=1)]
        try:
            node.declare_parameter(parameter.name, parameter.default, descriptor)
        except ParameterException as error:
            raise InputError(f"parameter {parameter.name}: {error}") from None


def read(node: Node) -> Settings:
    return Settings(**{name: node.get_parameter(name).value for name in NAMES})
