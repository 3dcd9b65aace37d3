// The page's link to the robot, and its controls.
//
// The robot follows only while this page answers each state with a beat. No timer sends them, so they end by
// themselves when the page is frozen or closed, or when the link fails in either direction.

import { markStale, onPick, showPicture } from "./picture.js";
import { doing, metres, sentence, who } from "./words.js";

const SILENCE_MS = 1000; // A state or a picture that is older than this is no longer shown as the present.
const RECONNECT_MS = 2500; // A link that has been silent for this long is opened again.
const REPLY_MS = 6000;

const element = (id) => document.getElementById(id);
const [follow, latch, distance, speed] = ["follow", "latch", "distance", "speed"].map(element);

let socket = null;
let state = null;
let picture = null;
let heardAt = 0;
let pictureAt = -Infinity;
let replyTimer = 0;
let isFollowing = false;
let awaitsReply = false; // Follow waits for the reply to a pick, so that it holds for the new target.
const chosen = new Set(); // The sliders that the user has moved. The others show the follower's parameters.

function send(kind, fields) {
  const isOpen = socket?.readyState === WebSocket.OPEN;
  if (isOpen) socket.send(JSON.stringify({ kind, time: state?.time, ...fields }));
  return isOpen;
}

function disconnect() {
  release();
  if (socket) {
    socket.onmessage = socket.onclose = null;
    socket.close();
  }
  socket = state = null;
  awaitsReply = false;
  render();
}

function connect() {
  disconnect();
  heardAt = performance.now();
  socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
  socket.onclose = disconnect;
  let boxes = null; // These come just before the picture that they belong to.
  socket.onmessage = async ({ data }) => {
    if (data instanceof Blob) {
      const next = boxes;
      await showPicture(next, data).finally(() => send("shown"));
      [picture, pictureAt] = [next, performance.now()];
    } else {
      const message = JSON.parse(data);
      if (message.kind === "picture") boxes = message;
      else receive(message);
    }
    render();
  };
}

function receive(message) {
  if (message.kind === "state") {
    [state, heardAt] = [message, performance.now()];
    if (isFollowing) send("beat");
    return;
  }
  if (message.kind === "ended") {
    release();
    if (message.success) return;
  } else {
    awaitsReply = false;
  }
  showReply(message);
}

function showReply({ success, message }) {
  element("reply").textContent = sentence(message);
  element("reply").classList.toggle("failed", !success);
  clearTimeout(replyTimer);
  replyTimer = setTimeout(() => element("reply").replaceChildren(), REPLY_MS);
}

function request(kind, fields) {
  awaitsReply = send(kind, fields);
  if (!awaitsReply) showReply({ success: false, message: "not sent, because there is no link to the robot" });
  render();
}

function press() {
  if (isFollowing || follow.disabled) return;
  const valueOf = (slider) => (chosen.has(slider) ? slider.valueAsNumber : 0);
  isFollowing = send("follow", { distance: valueOf(distance), speed: valueOf(speed) });
  render();
}

function release() {
  if (!isFollowing) return;
  isFollowing = false;
  send("release");
  render();
}

function letGo() {
  if (!latch.checked) release();
}

function stop() {
  isFollowing = false;
  request("stop");
}

function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text; // A screen reader repeats each change.
}

function setList(id, texts, makeItem) {
  const [list, key] = [element(id), JSON.stringify(texts)];
  if (list.dataset.key !== key) list.replaceChildren(...texts.map(makeItem));
  list.dataset.key = key;
}

function warningItem(text) {
  return Object.assign(document.createElement("li"), { textContent: sentence(text) });
}

function savedItem(name) {
  const item = element("saved").content.cloneNode(true);
  const [recall, forget] = item.querySelectorAll("button");
  item.querySelector("span").textContent = name;
  recall.setAttribute("aria-label", `Recall ${name}`);
  forget.setAttribute("aria-label", `Forget ${name}`);
  recall.onclick = () => request("recall", { name });
  forget.onclick = () => confirmed(`Delete all that is stored about ${name}?`) && request("forget", { name });
  return item;
}

function confirmed(question) {
  release(); // The dialog hides the Stop button.
  return confirm(question);
}

function renderSliders(follower) {
  if (follower?.state === "DISARMED") {
    speed.max = follower.speed;
    distance.min = Math.min(distance.min, follower.distance);
    distance.max = Math.max(distance.max, follower.distance);
    if (!chosen.has(speed)) speed.value = follower.speed;
    if (!chosen.has(distance)) distance.value = follower.distance;
  }
  const shown = (slider, inForce) => (chosen.has(slider) || !follower ? slider.valueAsNumber : inForce);
  setText("distance-text", metres(shown(distance, follower?.distance)));
  setText("speed-text", `${shown(speed, follower?.speed).toFixed(2)} m/s`);
  element("settings").disabled = isFollowing;
}

function render() {
  const now = performance.now();
  const isConnected = Boolean(state) && now - heardAt < SILENCE_MS;
  const live = isConnected && now - pictureAt < SILENCE_MS ? picture : null;
  if (!live) awaitsReply = false; // A tracker that has died will not reply.
  const follower = isConnected ? state.follower : null;
  markStale(!live);
  setText("who", who(isConnected, live));
  setText("range", live?.target.range ? `${metres(live.target.range)} away` : "");
  setText("doing", doing(isConnected, follower));
  setText("follow", isFollowing ? "Following" : latch.checked ? "Follow" : "Hold to follow");
  follow.setAttribute("aria-pressed", isFollowing);
  follow.disabled = !isFollowing && !(follower && !awaitsReply && live && live.target.state !== "none");
  renderSliders(follower);
  setList("warnings", isConnected ? state.warnings : [], warningItem);
  setList("names", state?.names ?? [], savedItem);
  if (!follower) release();
}

const isPressKey = (event) => event.key === " " || event.key === "Enter";
follow.addEventListener("pointerdown", (event) => {
  if (event.button) return;
  follow.setPointerCapture(event.pointerId);
  press();
});
follow.addEventListener("keydown", (event) => {
  if (!isPressKey(event)) return;
  event.preventDefault();
  if (!event.repeat) press();
});
follow.addEventListener("keyup", (event) => isPressKey(event) && letGo());
follow.addEventListener("click", (event) => latch.checked && !event.detail && press()); // as a screen reader presses
follow.addEventListener("contextmenu", (event) => event.preventDefault());
for (const name of ["pointerup", "pointercancel", "lostpointercapture", "blur"]) follow.addEventListener(name, letGo);
window.addEventListener("blur", letGo);

// A second finger makes no click, and Stop must work while the first is on Follow.
element("stop").addEventListener("pointerdown", stop);
element("stop").addEventListener("click", (event) => event.detail || stop());
window.addEventListener("keydown", (event) => event.key === "Escape" && stop());

for (const slider of [distance, speed]) slider.addEventListener("input", () => chosen.add(slider));
element("settings").addEventListener("input", render);
element("save").addEventListener("submit", (event) => {
  event.preventDefault();
  const name = element("name").value.trim();
  if (state?.names.includes(name) && !confirmed(`Replace the target that is saved as ${name}?`)) return;
  request("save", { name });
  element("name").value = "";
});
onPick(request);

document.addEventListener("visibilitychange", () => (document.hidden ? disconnect() : connect()));
setInterval(() => (!document.hidden && performance.now() - heardAt > RECONNECT_MS ? connect() : render()), 250);
connect();
