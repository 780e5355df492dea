// A face's landmarks, which can be dragged to where they belong.

import { assign, fill, make } from "../dom.js";
import { set, state } from "../state.js";
import { rounded } from "./brush.js";

const REACH_PIXELS = 22;

/** Each landmark as `{ face, landmark, point }`, where it was last put. */
export function placed(faces, moves) {
  const all = faces.map(({ landmarks }, face) => landmarks.map((point, landmark) => ({ face, landmark, point })));
  for (const move of state.move ? [...moves, state.move] : moves) {
    if (all[move.face]) all[move.face][move.landmark] = move;
  }
  return all.flat();
}

export function landmarkTool(landmarks, finish) {
  function begin(start, zoom, { reach = REACH_PIXELS } = {}) {
    const offsets = landmarks.map(({ point }) => zoom.placeOf(point).map((along, axis) => along - start[axis]));
    const distances = offsets.map((offset) => Math.hypot(...offset));
    const nearest = distances.indexOf(Math.min(...distances));
    if (!(distances[nearest] <= reach)) return null;
    const held = landmarks[nearest];
    set({ move: held });
    return {
      move(place) {
        const point = zoom.pointAt(place.map((along, axis) => along + offsets[nearest][axis])).map(rounded);
        set({ move: { ...held, point } });
      },
      end() {
        if (state.move !== held) finish(state.move);
        set({ move: null });
      },
      cancel: () => set({ move: null }),
    };
  }
  return { cursor: "cross", begin };
}

export function drawLandmarks(layer, landmarks, moves) {
  fill(layer, landmarks.length, () => landmarks.map(() => make("i")));
  for (const [index, one] of landmarks.entries()) {
    const moved = one === state.move || moves.includes(one);
    assign(layer.children[index], { "--x": one.point[0], "--y": one.point[1], className: moved ? "moved" : "" });
  }
}
