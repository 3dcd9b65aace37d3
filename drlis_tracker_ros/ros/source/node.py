"""The source node, which publishes the generated scene, a video, a folder of images, a bag or a camera."""

from __future__ import annotations

from pathlib import Path

from rclpy.node import Node

from ...core.devices import is_camera
from ...settings import SourceSettings
from ..common import parameters
from ..common.resources import NodeResources
from .camera_output import CameraOutput
from .players import CaptureDevicePlayer, RecordingPlayer
from .simulation import Simulation


class SourceNode(Node):
    """Chooses the player for the `source` parameter. The player sets how often it is called."""

    def __init__(self) -> None:
        super().__init__("source", namespace="drlis")
        parameters.declare(self, SourceSettings)
        settings, self.resources = parameters.read(self, SourceSettings), NodeResources(self)
        source = str(settings.source)
        output = CameraOutput(self.resources, settings.image_transport == "compressed", is_live := is_camera(source))
        player: Simulation | CaptureDevicePlayer | RecordingPlayer
        if source == "demo":
            player = Simulation(self.resources, output)
        elif is_live:
            player = CaptureDevicePlayer(self.resources, output, source)
        else:
            player = RecordingPlayer(self.resources, output, Path(source).expanduser())
        self.tick, self.period = player.tick, player.period

    def start(self) -> bool:
        return True
