// The brush that asks for another take of a spot. Its strokes are kept in the photo, so they hold in every frame.

import { correct } from "../work.js";
import { brush, rounded } from "./brush.js";

/** `places` is a square grid over an avatar, which says where in the photo each of its points lies. */
function inPhoto(places, point) {
  const [across, down] = point.map((share) => Math.min(share, 0.9999) * (places.grid.length - 1));
  const [column, row] = [across, down].map(Math.floor);
  const mix = (from, to, share) => from.map((along, axis) => along + (to[axis] - along) * share);
  const [upper, lower] = [row, row + 1].map((y) =>
    mix(places.grid[y][column], places.grid[y][column + 1], across - column),
  );
  return mix(upper, lower, down - row).map(rounded);
}

export function retakeTool({ places }) {
  return brush({}, (drawn) => {
    const retake = places
      ? { width: rounded(drawn.width * places.scale), points: drawn.points.map((point) => inPhoto(places, point)) }
      : drawn;
    correct("photo", (photo) => photo.retakes.push({ ...retake, drawn }));
  });
}
