"""The tracker node's lifecycle and parameters. It loads the tracker at configure, and has topics only while active."""

from __future__ import annotations

from rcl_interfaces.msg import SetParametersResult
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from std_srvs.srv import Trigger

from ..errors import InputError
from ..registry import SELECTOR, create_tracker, open_models
from ..selector.assembly import assemble
from ..session import Session
from ..settings import Settings
from ..tracker import Tracker
from . import parameters
from .ports import Ports
from .tracking import Tracking


class TrackerNode(LifecycleNode):
    period = 0.1

    def __init__(self) -> None:
        super().__init__("tracker", namespace="drlis")
        parameters.declare(self, Settings)
        self.settings = parameters.read(self, Settings)
        self.ports = Ports(self)
        self._session: Session | None = None
        self._tracking: Tracking | None = None
        self.create_service(Trigger, "clear", self._on_clear)
        self.add_on_set_parameters_callback(self._check_parameters)

    def start(self) -> bool:
        transitions = (self.trigger_configure, self.trigger_activate) if self.settings.autostart else ()
        return all(transition() == TransitionCallbackReturn.SUCCESS for transition in transitions)

    def tick(self) -> None:
        if self._tracking:
            self._tracking.tick()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.settings = settings = parameters.read(self, Settings)
            tracker: Tracker
            if settings.tracker == SELECTOR:
                tracker = assemble(open_models(settings.device, settings.threads, settings.weights), settings.threads)
            else:
                tracker = create_tracker(settings.tracker, settings.device, settings.threads, settings.weights)
        except Exception as error:  # rclpy would swallow it
            self.get_logger().error(f"cannot configure: {error}")
            return TransitionCallbackReturn.FAILURE
        self._session = Session(tracker, settings.history_mb * 2**20, self._refuse_box)
        return super().on_configure(state)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._session
        try:
            self._tracking = Tracking(self.ports, self.settings, self._session)
        except Exception as error:
            self.ports.close()
            self.get_logger().error(f"cannot activate: {error}")
            return TransitionCallbackReturn.FAILURE
        topics = self._tracking.camera.topic, self.resolve_topic_name("init_box")
        self.get_logger().info("reading {}; send a box on {}".format(*topics))
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._tracking:
            self._tracking.clear()
        self.ports.close()
        self._tracking = None
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._session = None
        return super().on_cleanup(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    def _check_parameters(self, changes: list[Parameter]) -> SetParametersResult:
        try:
            if parameters.changed(self.settings, changes) != self.settings and self._session:
                raise InputError("parameters are read at configure: deactivate and clean up the node first")
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _refuse_box(self, reason: str) -> None:
        self.ports.complain(f"init_box refused: {reason}", every=1.0)

    def _on_clear(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._tracking:
            self._tracking.clear()
        response.success = True
        return response
