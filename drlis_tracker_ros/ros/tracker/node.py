"""The tracker node's lifecycle and parameters. It loads the tracker at configure, and has topics only while active."""

from __future__ import annotations

from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from std_srvs.srv import Trigger

from ... import srv
from ...core.errors import InputError
from ...core.tracker import Tracker
from ...identity.target_store import TargetStore, checked_name
from ...registry import SELECTOR, add_identity, build_switch, create_tracker, load_models
from ...settings import TrackerSettings
from ...streaming.session import TrackingSession
from ..common import parameters
from ..common.memory import release_memory
from ..common.resources import NodeResources
from .lifecycle import answer_unavailable_transitions
from .picking import TargetPicker
from .pipeline import TrackingPipeline
from .tuning import TUNING


class TrackerNode(LifecycleNode):
    """Holds a `TrackingSession` while it is configured, and connects that to its topics while it is active."""

    period = TUNING.tick_seconds

    def __init__(self) -> None:
        super().__init__("tracker", namespace="drlis")
        parameters.declare(self, TrackerSettings)
        self.settings = parameters.read(self, TrackerSettings)
        self.resources = NodeResources(self)
        self._session: TrackingSession | None = None
        self._pipeline: TrackingPipeline | None = None
        self.create_service(Trigger, "clear", self._on_clear)
        self.create_service(srv.ListTargets, "list_targets", _list_targets)
        self.resources.serve(srv.Pick, "pick", lambda request: self._picker.pick(request))
        self.resources.serve(srv.SaveTarget, "save_target", lambda request: self._picker.save(request.name))
        self.resources.serve(srv.DeleteTarget, "delete_target", self._delete_target)
        answer_unavailable_transitions(self)
        parameters.on_change(self, lambda: self.settings, self._refuse_change_while_configured)

    def start(self) -> bool:
        """Configures and activates the node, unless `autostart` leaves that to a lifecycle manager."""
        transitions = (self.trigger_configure, self.trigger_activate) if self.settings.autostart else ()
        return all(transition() == TransitionCallbackReturn.SUCCESS for transition in transitions)

    def tick(self) -> None:
        if self._pipeline:
            self._pipeline.tick()

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self.settings = parameters.read(self, TrackerSettings)
            tracker = _load_tracker(self.settings)
        except Exception as error:  # rclpy would drop the exception without a word.
            self.get_logger().error(f"cannot configure: {error}")
            return TransitionCallbackReturn.FAILURE
        self._session = TrackingSession(tracker, self.settings.history_mb * 2**20, self._warn_of_refused_box)
        return super().on_configure(state)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        assert self._session
        try:
            self._pipeline = TrackingPipeline(self.resources, self.settings, self._session)
        except Exception as error:
            self.resources.close()
            self.get_logger().error(f"cannot activate: {error}")
            return TransitionCallbackReturn.FAILURE
        topics = self._pipeline.camera.topic, self.resolve_topic_name("init_box")
        self.get_logger().info("reading {}; send a box on {}".format(*topics))
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        if self._pipeline:
            self._pipeline.clear()
        self.resources.close()
        self._pipeline = None
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._session = None
        release_memory()
        return super().on_cleanup(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    @property
    def _picker(self) -> TargetPicker:
        if not self._pipeline:
            raise InputError("the tracker node is not active")
        return self._pipeline.picker

    def _delete_target(self, request: srv.DeleteTarget.Request) -> str:
        TargetStore().delete(name := checked_name(request.name))
        return f"deleted {name}"

    def _refuse_change_while_configured(self, settings: TrackerSettings) -> None:
        if self._session and settings != self.settings:
            raise InputError("parameters are read at configure: deactivate and clean up the node first")

    def _warn_of_refused_box(self, reason: str) -> None:
        self.resources.warn_throttled(f"init_box refused: {reason}", TUNING.refused_box_warning_seconds)

    def _on_clear(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._pipeline:
            self._pipeline.clear()
        response.success = True
        return response


def _list_targets(_: srv.ListTargets.Request, response: srv.ListTargets.Response) -> srv.ListTargets.Response:
    response.names = TargetStore().names()
    return response


def _load_tracker(settings: TrackerSettings) -> Tracker:
    """Loads the tracker. For `selector` it loads only the switch, since the selector node makes the choices."""
    if settings.tracker == SELECTOR:
        models = load_models(settings.device, settings.threads, settings.weights)
        return add_identity(
            build_switch(models, settings.threads), settings.identity, settings.threads, settings.weights
        )
    return create_tracker(
        settings.tracker, settings.device, settings.threads, settings.weights, identity=settings.identity
    )
