// Mouse, pen and touch on a picture. One pointer works the tool or pans; two pinch, and take back what the first began.

const MIDDLE_BUTTON = 1;
const WHEEL_PIXELS_PER_DOUBLING = 350;
const PINCH_PIXELS_PER_DOUBLING = 70; // A touchpad's pinch comes as the wheel with Ctrl.

const placeOf = (event) => [event.clientX, event.clientY];
const between = ([one, other]) => [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2];
const apart = ([one, other]) => Math.hypot(one[0] - other[0], one[1] - other[1]) || 1;

let spaceHeld = false;
for (const type of ["keydown", "keyup", "blur"]) {
  addEventListener(type, (event) => {
    if (type === "blur" || event.key === " ") spaceHeld = type === "keydown";
  });
}

/** `begin(place)` gives a drag, `{ move(place), end(), cancel() }`, or nothing where the picture should pan. */
export function followPointers(element, zoom, begin) {
  const places = new Map();
  let drag = null;

  function pan(from) {
    const point = zoom.pointAt(from);
    return { move: (place) => zoom.hold(point, place) };
  }

  function pinch() {
    const both = () => [...places.values()];
    const point = zoom.pointAt(between(both()));
    const scalePerPixel = zoom.now.scale / apart(both());
    return { move: () => zoom.hold(point, between(both()), scalePerPixel * apart(both())) };
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button > MIDDLE_BUTTON) return;
    const place = placeOf(event);
    if (event.isPrimary) places.clear();
    places.set(event.pointerId, place);
    drag?.cancel?.();
    if (places.size > 1) drag = pinch();
    else if (event.target.closest("button")) drag = null;
    else drag = (event.button !== MIDDLE_BUTTON && !spaceHeld && begin(place)) || pan(place);
  });

  // On the window, so that a drag goes on beyond the picture.
  addEventListener("pointermove", (event) => {
    if (!places.has(event.pointerId)) return;
    places.set(event.pointerId, placeOf(event));
    drag?.move(placeOf(event));
  });

  for (const [type, finish] of Object.entries({ pointerup: "end", pointercancel: "cancel" })) {
    addEventListener(type, (event) => {
      if (!places.delete(event.pointerId)) return;
      drag?.[finish]?.();
      drag = places.size === 1 ? pan([...places.values()][0]) : null;
    });
  }

  element.addEventListener(
    "wheel",
    (event) => {
      // A picture that is wholly in view lets the page scroll down past it.
      if (event.deltaY > 0 && zoom.now.scale === 1 && !event.ctrlKey) return;
      event.preventDefault();
      const doubling = event.ctrlKey ? PINCH_PIXELS_PER_DOUBLING : WHEEL_PIXELS_PER_DOUBLING;
      zoom.by(2 ** (-event.deltaY / doubling), placeOf(event));
    },
    { passive: false },
  );
}
