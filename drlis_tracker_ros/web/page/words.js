// Puts the robot's state into plain sentences.

const REASONS = {
  NONE: "Following.",
  AT_DISTANCE: "Following. The robot is close enough, so it stands.",
  NO_TARGET: "The robot stands, because it has no target.",
  TARGET_LOST: "The robot stands until it sees the target again.",
  TARGET_UNSURE: "The robot stands until it is sure of the target. Tap them if it is right.",
  NO_RANGE: "The robot only turns, because it cannot tell the distance.",
  OBSTACLE: "The robot stands, because something is in its way.",
  NOT_ARMED: "The robot stands until you press Follow.",
  STOPPED: "Stopped. Press Follow to go on.",
  CANCELED: "Stopped. Press Follow to go on.",
};

export function sentence(text) {
  return text ? `${text[0].toUpperCase()}${text.slice(1)}.` : "";
}

export function metres(range) {
  return range ? `${range.toFixed(1)} m` : "";
}

// Says who the target is. The picture is null if no recent one has come.
export function who(isConnected, picture) {
  if (!isConnected) return "No link to the robot";
  if (!picture) return "No picture from the robot";
  const { target, people } = picture;
  if (target.state === "none") return people.length ? "Tap a person, or drag a box" : "Nobody in view. Drag a box";
  if (target.state === "lost") return `Looking for ${target.name || "the target"}`;
  return target.name || "Target";
}

// Says what the robot does, and why it stands.
export function doing(isConnected, follower) {
  if (!isConnected) return "Trying again. If the robot has restarted, open the new link that it printed.";
  if (!follower) return "The robot cannot follow. Launch it with follow:=true.";
  const verb = follower.state === "DISARMED" ? "Stopped" : "The robot stands";
  const text = REASONS[follower.reason] ?? `${verb}: ${follower.cause}.`;
  return follower.dryRun ? `${text} No real robot moves.` : text;
}
