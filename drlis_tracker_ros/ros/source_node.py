"""A camera for `source:=`: the generated scene, a video, a folder of images, a bag or a capture device."""

from __future__ import annotations

from pathlib import Path

from rclpy.node import Node

from ..settings import SourceSettings
from . import parameters
from .camera_output import CameraOutput
from .players import Device, Recording
from .ports import Ports
from .simulation import Simulation


class SourceNode(Node):
    def __init__(self) -> None:
        super().__init__("source", namespace="drlis")
        parameters.declare(self, SourceSettings)
        settings, self.ports = parameters.read(self, SourceSettings), Ports(self)
        source, output = str(settings.source), CameraOutput(self.ports, settings.image_transport == "compressed")
        player: Simulation | Device | Recording
        if source == "demo":
            player = Simulation(self.ports, output)
        elif source.isdecimal() or source.startswith("/dev/video"):
            player = Device(self.ports, output, source)
        else:
            player = Recording(self.ports, output, Path(source).expanduser())
        self.tick, self.period = player.tick, player.period

    def start(self) -> bool:
        return True
