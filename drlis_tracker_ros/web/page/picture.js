// Shows the live picture with its outlines, and turns taps and drags on it into picks.

import { metres } from "./words.js";

const TAP_PIXELS = 10; // A pointer that moves less than this has tapped, and not dragged.

const [stage, canvas, people, target, drag] = ["stage", "picture", "people", "target", "drag"].map((id) =>
  document.getElementById(id),
);
const buttons = new Map(); // Each person keeps one button, so that it keeps the keyboard's focus.
let shown = null;

function place(element, [x, y, width, height]) {
  const [columns, rows] = shown.size;
  const percent = (share) => `${100 * share}%`;
  Object.assign(element.style, {
    left: percent(x / columns),
    top: percent(y / rows),
    width: percent(width / columns),
    height: percent(height / rows),
  });
}

function buttonOf(number) {
  if (!buttons.has(number)) {
    const button = document.createElement("button");
    button.dataset.person = number;
    button.append(document.createElement("span"));
    buttons.set(number, people.appendChild(button));
  }
  return buttons.get(number);
}

function outlinePeople() {
  for (const [number, button] of buttons) {
    if (!shown.people.some((person) => person.number === number)) {
      button.remove();
      buttons.delete(number);
    }
  }
  shown.people.forEach((person, index) => {
    const button = buttonOf(person.number);
    place(button, person.box);
    button.style.zIndex = shown.people.length - index; // The nearest comes first, and lies on top.
    button.classList.toggle("is-target", person.isTarget);
    button.firstChild.textContent = metres(person.range) || person.number;
    button.setAttribute("aria-label", `Pick person ${person.number} ${metres(person.range)}`);
  });
}

export async function showPicture(picture, jpeg) {
  const bitmap = await createImageBitmap(jpeg);
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    stage.style.setProperty("--aspect", bitmap.width / bitmap.height);
  }
  canvas.getContext("2d").drawImage(bitmap, 0, 0);
  bitmap.close();
  shown = picture;
  stage.dataset.stamp = picture.stamp;
  outlinePeople();
  target.hidden = picture.target.state !== "seen";
  target.firstChild.textContent = picture.target.name || "Target";
  place(target, picture.target.box);
}

export function markStale(isStale) {
  stage.classList.toggle("stale", isStale);
}

// Calls pick(kind, fields) for each tap, drag, or key on a person.
export function onPick(pick) {
  let press = null;
  const pixelOf = (event) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top].map((length) => (length * shown.size[0]) / width);
  };
  const isDrag = (event) => Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > TAP_PIXELS;
  const boxTo = (event) => {
    const [[x0, y0], [x1, y1]] = [pixelOf(press), pixelOf(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
  };
  const forget = () => {
    press = null;
    drag.hidden = true;
  };

  stage.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    press = { clientX: event.clientX, clientY: event.clientY, id: event.pointerId };
    press.person = event.target.closest("[data-person]")?.dataset.person;
    stage.setPointerCapture(event.pointerId);
  });
  stage.addEventListener("pointermove", (event) => {
    if (press?.id !== event.pointerId) return;
    drag.hidden = !isDrag(event);
    place(drag, boxTo(event));
  });
  stage.addEventListener("pointerup", (event) => {
    if (press?.id !== event.pointerId) return;
    if (isDrag(event)) pick("box", { box: boxTo(event), stamp: shown.stamp });
    else if (press.person) pick("person", { person: Number(press.person) });
    else pick("point", { box: [...pixelOf(event), 0, 0], stamp: shown.stamp });
    forget();
  });
  stage.addEventListener("pointercancel", forget);
  people.addEventListener("click", (event) => {
    const isFromKeyboard = !event.detail;
    if (isFromKeyboard) pick("person", { person: Number(event.target.closest("[data-person]").dataset.person) });
  });
}
