// Draws a frame on a canvas. picture/frame.py says what a frame holds.

/**
 * @typedef {{column: number, row: number, columns: number, rows: number, values: Uint8Array}} Layer
 * @typedef {object} Frame
 * @property {number[]} corner the pixel that columns and rows count from
 * @property {number} size pixels across a block
 * @property {boolean} hexagonal
 * @property {Uint8Array} palette
 * @property {Record<string, Layer>} layers
 * @property {Record<string, number[]>} boxes
 * @property {[number[], string][]} labels
 */

const BLUE = "#2f81ff";
const FONT = "system-ui, sans-serif";
const LEAST_CRISP = 3;
const LEAST_HEXAGON = 7;
const LEAST_GRID = 6;
const LEAST_DOTTED = 14;
const LEAST_ROUNDED = 22;
const [BORN, DIES] = [1, 2];
const HEXAGON = [0, 1, 2, 3, 4, 5].map((n) =>
  [Math.sin, Math.cos].map((f) => f((n * Math.PI) / 3) / Math.sqrt(3)),
);

/** @param {Layer | undefined} layer @param {(column: number, row: number, value: number) => void} visit */
function eachBlock(layer, visit) {
  if (!layer) return;
  const { column, row, columns, values } = layer;
  for (let at = 0; at < values.length; at++) {
    if (values[at]) visit(column + (at % columns), row + Math.floor(at / columns), values[at]);
  }
}

/** @param {Layer | undefined} layer @param {number} column @param {number} row */
function valueAt(layer, column, row) {
  if (!layer) return 0;
  const [x, y] = [column - layer.column, row - layer.row];
  return x >= 0 && x < layer.columns ? (layer.values[y * layer.columns + x] ?? 0) : 0;
}

/** @param {boolean} onDark */
const ink = (onDark, alpha = 1) => `rgb(${onDark ? "244 247 255" : "16 22 40"} / ${alpha})`;

export class Screen {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
    this.blocks = /** @type {OffscreenCanvasRenderingContext2D} */ (
      new OffscreenCanvas(1, 1).getContext("2d")
    );
    this.pixels = new Uint32Array();
    this.hasGrid = true;
    /** @type {Frame} */
    this.frame = /** @type {any} */ (null);
  }

  /** @param {Frame} frame */
  draw(frame = this.frame) {
    if (!frame) return;
    this.frame = frame;
    const { canvas, pen } = this;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.fillStyle = this.colour(0);
    pen.fillRect(0, 0, canvas.clientWidth, canvas.clientHeight);
    if (frame.boxes.board) this.board(frame.boxes.board);
    this.layer(frame.layers.cells, frame.palette);
    if (this.hasGrid && frame.size >= LEAST_GRID) this.grid();
    this.explain();
    this.layer(frame.layers.held, Uint8Array.of(0, 0, 0, 0x2f, 0x81, 0xff));
    for (const [box, text] of frame.labels) this.label(box, text);
    if (frame.boxes.selection) this.highlight(this.outline(frame.boxes.selection), 0.12, 1.5);
    if (frame.boxes.cursor) {
      const [path, [column, row]] = [new Path2D(), frame.boxes.cursor];
      this.addCell(path, column, row, 1);
      this.highlight(path, 0.35, Math.max(frame.size / 7, 2.5));
    }
  }

  /** @param {number} shade */
  colour(shade, palette = this.frame.palette) {
    return `rgb(${palette.subarray(3 * shade, 3 * shade + 3).join(" ")})`;
  }

  isDark(shade = 0) {
    const [red, green, blue] = this.frame.palette.subarray(3 * shade);
    return 2 * red + 5 * green + blue < 1000;
  }

  /** How far a step down the rows goes, in cell widths. */
  get shear() {
    return this.frame.hexagonal ? [-0.5, Math.sqrt(3) / 2] : [0, 1];
  }

  /** @param {number} column @param {number} row */
  pixel(column, row) {
    const { corner, size } = this.frame;
    const [lean, drop] = this.shear;
    return [corner[0] + (column + row * lean) * size, corner[1] + row * drop * size];
  }

  /** @param {number[]} box */
  outline([column, row, columns, rows], margin = 0) {
    const [left, top] = [column - margin, row - margin];
    const [right, bottom] = [column + columns + margin, row + rows + margin];
    const path = new Path2D();
    for (const [x, y] of [
      [left, top],
      [right, top],
      [right, bottom],
      [left, bottom],
    ]) {
      const [across, down] = this.pixel(x, y);
      path.lineTo(across, down);
    }
    path.closePath();
    return path;
  }

  /** @param {Path2D} path @param {number} column @param {number} row @param {number} share */
  addCell(path, column, row, share) {
    const [x, y] = this.pixel(column + 0.5, row + 0.5);
    const side = this.frame.size * share;
    if (this.frame.hexagonal) {
      path.moveTo(x + HEXAGON[5][0] * side, y + HEXAGON[5][1] * side);
      for (const [dx, dy] of HEXAGON) path.lineTo(x + dx * side, y + dy * side);
    } else {
      path.roundRect(x - side / 2, y - side / 2, side, side, side * 0.16);
    }
  }

  /** @param {number[]} box */
  board(box) {
    const { pen, canvas } = this;
    const edge = this.outline(box, this.frame.hexagonal ? 0.25 : 0);
    const outside = new Path2D(edge);
    outside.rect(0, 0, canvas.clientWidth, canvas.clientHeight);
    pen.fillStyle = ink(this.isDark(), 0.055);
    pen.fill(outside, "evenodd");
    Object.assign(pen, { strokeStyle: ink(this.isDark(), 0.3), lineWidth: 2 });
    pen.stroke(edge);
  }

  /** @param {Layer | undefined} layer @param {Uint8Array} palette */
  layer(layer, palette) {
    if (!layer?.values.length) return;
    if (this.frame.size < (this.frame.hexagonal ? LEAST_HEXAGON : LEAST_ROUNDED)) {
      this.stretch(layer, palette);
      return;
    }
    /** @type {Path2D[]} */
    const paths = [];
    eachBlock(layer, (column, row, shade) => {
      paths[shade] ??= new Path2D();
      this.addCell(paths[shade], column, row, 0.9);
    });
    paths.forEach((path, shade) => {
      this.pen.fillStyle = this.colour(shade, palette);
      this.pen.fill(path);
    });
  }

  /** Draws a pixel for each block, and stretches that. @param {Layer} layer @param {Uint8Array} palette */
  stretch({ column, row, columns, rows, values }, palette) {
    const { pen, blocks, frame } = this;
    const colours = new Uint32Array(256);
    for (let shade = 1; 3 * shade < palette.length; shade++) {
      const [red, green, blue] = palette.subarray(3 * shade, 3 * shade + 3);
      colours[shade] = 0xff000000 | (blue << 16) | (green << 8) | red;
    }
    if (this.pixels.length < values.length) this.pixels = new Uint32Array(values.length * 1.25);
    const pixels = this.pixels;
    for (let at = 0; at < values.length; at++) pixels[at] = colours[values[at]];
    const bytes = new Uint8ClampedArray(pixels.buffer, 0, 4 * values.length);
    if (blocks.canvas.width !== columns || blocks.canvas.height !== rows) {
      Object.assign(blocks.canvas, { width: columns, height: rows });
    }
    blocks.putImageData(new ImageData(bytes, columns, rows), 0, 0);
    const [[x, y], [lean, drop]] = [this.pixel(column, row), this.shear];
    const devicePixels = frame.size * devicePixelRatio;
    pen.save();
    pen.transform(frame.size, 0, lean * frame.size, drop * frame.size, x, y);
    pen.imageSmoothingEnabled = devicePixels < LEAST_CRISP && !Number.isInteger(devicePixels);
    pen.drawImage(blocks.canvas, 0, 0);
    pen.restore();
  }

  grid() {
    const { pen, canvas, frame } = this;
    const [column, row, columns, rows] = frame.boxes.board ?? [-1e4, -1e4, 2e4, 2e4];
    const lastRow = (canvas.clientHeight - frame.corner[1]) / (frame.size * this.shear[1]);
    const lastColumn =
      (canvas.clientWidth - frame.corner[0]) / frame.size - lastRow * this.shear[0];
    const [left, right] = [Math.max(column, 0), Math.min(column + columns, Math.ceil(lastColumn))];
    const [top, bottom] = [Math.max(row, 0), Math.min(row + rows, Math.ceil(lastRow))];
    const strength = Math.min((frame.size - LEAST_GRID + 2) / 10, 1);
    const path = new Path2D();
    if (frame.hexagonal) {
      // A dot in each hexagon: their outlines would cost more than all the cells.
      for (let y = top; y < bottom && frame.size >= LEAST_DOTTED; y++) {
        for (let x = left; x < right; x++) {
          const [across, down] = this.pixel(x + 0.5, y + 0.5);
          if (!valueAt(frame.layers.cells, x, y)) path.rect(across - 1, down - 1, 2, 2);
        }
      }
      pen.fillStyle = ink(this.isDark(), 0.2);
      pen.fill(path);
      return;
    }
    /** @param {number} x @param {number} y */
    const snapped = (x, y) => this.pixel(x, y).map((at) => Math.round(at * devicePixelRatio));
    const [[x0, y0], [x1, y1]] = [snapped(left, top), snapped(right, bottom)];
    pen.save();
    pen.resetTransform();
    // Opaque, so that the lines also part the live cells.
    const share = `${8 * strength}%`;
    pen.fillStyle = `color-mix(in srgb, ${ink(this.isDark())} ${share}, ${this.colour(0)})`;
    for (let x = left; x <= right && top < bottom; x++)
      pen.fillRect(snapped(x, 0)[0], y0, 1, y1 - y0);
    for (let y = top; y <= bottom && left < right; y++)
      pen.fillRect(x0, snapped(0, y)[1], x1 - x0, 1);
    pen.restore();
  }

  explain() {
    const { pen, frame } = this;
    const { counts, fates, cells } = frame.layers;
    Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
    /** @param {string | number} text @param {number} column @param {number} row */
    const write = (text, column, row) => {
      const [x, y] = this.pixel(column, row);
      pen.fillText(`${text}`, x, y);
    };
    /** @param {number} column @param {number} row */
    const inkAt = (column, row) => {
      const [fate, shade] = [valueAt(fates, column, row), valueAt(cells, column, row)];
      if (fate) return ink(fate === DIES || this.isDark() === (fate === BORN));
      return ink(this.isDark(shade), shade ? 1 : 0.62);
    };
    const fills = ["", "rgb(34 165 89 / 0.38)", "#cf3238", ink(this.isDark())];
    const both = counts && fates;
    pen.font = `650 ${frame.size * (both ? 0.3 : 0.55)}px ${FONT}`;
    eachBlock(fates, (column, row, fate) => {
      const path = new Path2D();
      this.addCell(path, column, row, 0.9);
      pen.fillStyle = fills[fate];
      pen.fill(path);
      pen.fillStyle = inkAt(column, row);
      write(" BDS"[fate], column + (both ? 0.76 : 0.5), row + (both ? 0.28 : 0.54));
    });
    pen.font = `500 ${frame.size * (both ? 0.46 : 0.55)}px ${FONT}`;
    eachBlock(counts, (column, row, count) => {
      const isShared = valueAt(fates, column, row);
      pen.fillStyle = inkAt(column, row);
      write(count, column + (isShared ? 0.42 : 0.5), row + (isShared ? 0.6 : 0.54));
    });
  }

  /** @param {number[]} box @param {string} text */
  label(box, text) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: ink(this.isDark(), 0.28), lineWidth: 1 });
    pen.stroke(this.outline(box, 0.45));
    const [x, y] = this.pixel(box[0] + box[2] / 2, box[1] - 0.45);
    Object.assign(pen, { font: `500 12px ${FONT}`, strokeStyle: this.colour(0), lineWidth: 4 });
    Object.assign(pen, { fillStyle: ink(this.isDark(), 0.9), lineJoin: "round" });
    pen.strokeText(text, x, y - 9);
    pen.fillText(text, x, y - 9);
  }

  /** @param {Path2D} path @param {number} alpha @param {number} lineWidth */
  highlight(path, alpha, lineWidth) {
    Object.assign(this.pen, {
      fillStyle: `rgb(47 129 255 / ${alpha})`,
      strokeStyle: BLUE,
      lineWidth,
    });
    this.pen.fill(path);
    this.pen.stroke(path);
  }
}
