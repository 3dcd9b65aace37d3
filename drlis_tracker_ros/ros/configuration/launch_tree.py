"""Finds out from the running launch where a launch file's arguments came from. Only launch files import this."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, OpaqueFunction
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from .launch_arguments import ArgumentOrigins, ArgumentTable


class _PackageDescription(LaunchDescription):
    """Marks this package's launch files, whose arguments must not be taken for those of another package."""


def scoped_description(
    arguments: ArgumentTable, actions: Callable[[LaunchContext, ArgumentOrigins], list[Any]]
) -> LaunchDescription:
    """Returns a launch description that declares `arguments` and then calls `actions(context, origins)`.

    The declarations are in a group, so that their defaults do not leak into a file that includes this one.
    """
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in arguments.items()
    ]
    start = OpaqueFunction(function=lambda context: actions(context, _find_origins(context, description)))
    description: LaunchDescription = _PackageDescription([GroupAction([*declarations, start])])
    return description


def _find_origins(context: LaunchContext, own: LaunchDescription) -> ArgumentOrigins:
    """Searches the whole launch for the action that includes `own`, and for other files' arguments.

    An include that is made at run time, as by an `OpaqueFunction`, cannot be found. No names count as passed then.
    """
    root = getattr(context.get_locals_as_dict().get("event"), "launch_description", None)
    if root is None:
        return ArgumentOrigins(top_level=False)
    top_level, passed, declared = False, [], set()
    for entity in _walk(root):
        if isinstance(entity, DeclareLaunchArgument):
            declared.add(entity.name)
        elif isinstance(entity, IncludeLaunchDescription) and own in entity.describe_sub_entities():
            top_level = entity in root.entities
            names = (normalize_to_list_of_substitutions(name) for name, _ in entity.launch_arguments)
            passed = [perform_substitutions(context, name) for name in names]
    return ArgumentOrigins(top_level, passed, () if top_level else declared)


def _walk(entity: Any) -> Iterator[Any]:
    """Yields an entity and all below it, leaving out this package's launch files."""
    if isinstance(entity, _PackageDescription):
        return
    yield entity
    conditional = [child for _, children in entity.describe_conditional_sub_entities() for child in children]
    for child in (*entity.describe_sub_entities(), *conditional):
        yield from _walk(child)
