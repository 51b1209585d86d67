// What part of the plane is in view, and the gestures and keys that move it.

const [LEAST_ZOOM, MOST_ZOOM] = [0.05, 14];
const PAN = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  width = 0;
  height = 0;

  constructor(onMove) {
    this.onMove = onMove;
  }

  toScreen({ x, y }) {
    return [(x - this.x) * this.zoom + this.width / 2, (y - this.y) * this.zoom + this.height / 2];
  }

  toPlane(left, top) {
    return { x: (left - this.width / 2) / this.zoom + this.x, y: (top - this.height / 2) / this.zoom + this.y };
  }

  /** Left, top, right and bottom, with a margin so that edges do not end at the frame. */
  get box() {
    const [from, until] = [this.toPlane(-40, -40), this.toPlane(this.width + 40, this.height + 40)];
    return [from.x, from.y, until.x, until.y].map(Math.round);
  }

  pan(right, down) {
    this.x -= right / this.zoom;
    this.y -= down / this.zoom;
    this.onMove();
  }

  /** The point under `left` and `top` stays where it is. */
  scale(factor, left = this.width / 2, top = this.height / 2) {
    const fixed = this.toPlane(left, top);
    this.zoom = Math.max(LEAST_ZOOM, Math.min(MOST_ZOOM, this.zoom * factor));
    const [x, y] = this.toScreen(fixed);
    this.pan(left - x, top - y);
  }

  fit(discs) {
    const reach = (axis, side) => side * Math.max(...discs.map((disc) => side * disc[axis] + disc.radius));
    const [left, right, top, bottom] = [reach("x", -1), reach("x", 1), reach("y", -1), reach("y", 1)];
    [this.x, this.y] = [(left + right) / 2, (top + bottom) / 2];
    this.zoom = Math.max(
      LEAST_ZOOM,
      Math.min(7, (this.width - 32) / (right - left), (this.height - 72) / (bottom - top)),
    );
    this.onMove();
  }

  /** `tap` and `hover` are given a place on the canvas. */
  follow(canvas, { tap, hover }) {
    const pointers = new Map();
    let travelled = 0;
    const spread = ([one, other] = [...pointers.values()]) => Math.hypot(one[0] - other[0], one[1] - other[1]);
    const listeners = {
      pointerdown: ({ pointerId, offsetX, offsetY }) => {
        canvas.setPointerCapture(pointerId);
        pointers.set(pointerId, [offsetX, offsetY]);
        if (pointers.size === 1) travelled = 0;
      },
      pointermove: ({ pointerId, offsetX: x, offsetY: y }) => {
        if (!pointers.has(pointerId)) return hover(x, y);
        const [[lastX, lastY], before] = [pointers.get(pointerId), pointers.size === 2 && spread()];
        pointers.set(pointerId, [x, y]);
        travelled += Math.hypot(x - lastX, y - lastY);
        if (before) this.scale(spread() / before);
        this.pan((x - lastX) / pointers.size, (y - lastY) / pointers.size);
      },
      pointerup: ({ pointerId }) => pointers.delete(pointerId),
      pointercancel: ({ pointerId }) => pointers.delete(pointerId),
      pointerleave: () => hover(NaN, NaN),
      click: ({ offsetX, offsetY }) => travelled < 6 && tap(offsetX, offsetY),
      wheel: (event) => {
        event.preventDefault();
        this.scale(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event.offsetX, event.offsetY);
      },
      keydown: (event) => {
        const factor = { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key];
        if (event.ctrlKey || event.metaKey || event.altKey || !(factor || PAN[event.key])) return;
        event.preventDefault();
        if (factor) this.scale(factor);
        else this.pan(...PAN[event.key]);
      },
    };
    for (const [name, listener] of Object.entries(listeners))
      canvas.addEventListener(name, listener, { passive: false });
  }
}
