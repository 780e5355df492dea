// How far a picture is enlarged, and which of its points is in the middle of its pane.

import { clamp } from "../dom.js";
import { set, state } from "../state.js";

const WHOLE = { scale: 1, x: 0.5, y: 0.5 };
const MOST_SCALE = 24;

/** `pane` is the room that there is, and `sheet` the picture in it. */
export class Zoom {
  /** Panes that show one `space` zoom together. */
  space = "";
  /** The point that buttons and keys zoom in on while it is in view: the middle of a face. */
  focus = null;

  constructor(pane, sheet) {
    this.pane = pane;
    this.sheet = sheet;
  }

  get now() {
    return state.zooms[this.space] ?? WHOLE;
  }

  /** The picture's width and height on the screen at a scale, which need not be the one that is drawn. */
  sizeAt(scale) {
    const { width, height } = this.sheet.getBoundingClientRect();
    const drawn = Number(this.pane.style.getPropertyValue("--scale")) || 1;
    return [width, height].map((side) => (side * scale) / drawn);
  }

  get middle() {
    const { left, top, width, height } = this.pane.getBoundingClientRect();
    return [left + width / 2, top + height / 2];
  }

  /** From a place on the screen to shares of the picture's sides. */
  pointAt([x, y]) {
    const { left, top, width, height } = this.sheet.getBoundingClientRect();
    return [(x - left) / width, (y - top) / height];
  }

  placeOf([x, y]) {
    const { left, top, width, height } = this.sheet.getBoundingClientRect();
    return [left + x * width, top + y * height];
  }

  /** Brings a point of the picture to a place on the screen, as nearly as its edges allow. */
  hold(point, place, wanted = this.now.scale) {
    const scale = clamp(wanted, 1, MOST_SCALE);
    const room = [this.pane.clientWidth, this.pane.clientHeight];
    const [x, y] = this.sizeAt(scale).map((length, axis) => {
      const margin = Math.min(room[axis] / length, 1) / 2;
      return clamp(point[axis] - (place[axis] - this.middle[axis]) / length, margin, 1 - margin);
    });
    set({ zooms: { ...state.zooms, [this.space]: { scale, x, y } } });
  }

  get anchor() {
    const { left, top, right, bottom } = this.pane.getBoundingClientRect();
    const [x, y] = this.focus ? this.placeOf(this.focus) : this.middle;
    return x > left && x < right && y > top && y < bottom ? [x, y] : this.middle;
  }

  by(factor, place = this.anchor) {
    this.hold(this.pointAt(place), place, this.now.scale * factor);
  }

  fit() {
    this.by(0);
  }
}
