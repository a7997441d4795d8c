// The applet's cells, stepped by the rule's own kernel (kernels/sweep.py, as WebAssembly).
//
// Memory holds two copies of the board, and a generation reads one and writes the other. A copy is
// `planes` of `rows`, each `pitch` 32-bit words with bit 0 leftmost. The kernel steps all but a rim.

/**
 * @typedef {{x: number, y: number, width: number, height: number}} Area
 * @typedef {{planes: number, reach: number, bounded: boolean, width: number, height: number, mostCells: number}} Shape
 */

const VECTOR = 128; // cells; also the rim's width at the sides
const LEAST_MARGIN = 64;
const PAGE_BYTES = 65536;

export class Board {
  /**
   * @param {Shape} shape @param {WebAssembly.Module} module
   * @param {Int32Array} border x and y of each cell just outside a bounded grid, and of its source
   */
  constructor(shape, module, border) {
    this.shape = shape;
    this.border = border;
    this.memory = new WebAssembly.Memory({ initial: 1 });
    const table = new WebAssembly.Table({ initial: 0, element: "anyfunc" });
    const env = { __linear_memory: this.memory, __indirect_function_table: table };
    this.kernel = /** @type {Function} */ (
      new WebAssembly.Instance(module, { env }).exports.kernel
    );
    this.words = new Uint32Array();
    /** What is stepped. @type {Area} */
    this.area = { x: 0, y: 0, width: 0, height: 0 };
    this.pitch = this.rows = this.source = this.safeSteps = 0;
    this.generation = 0n;
  }

  /** Empties the board, and gives it a new area, whose x is a multiple of 32. @param {Area} area */
  layOut(area) {
    this.area = area;
    this.pitch = (Math.ceil(area.width / VECTOR) + 2) * (VECTOR / 32);
    this.rows = area.height + 2 * this.shape.reach;
    const count = 2 * this.shape.planes * this.rows * this.pitch;
    this.memory.grow(
      Math.max(Math.ceil((4 * count - this.memory.buffer.byteLength) / PAGE_BYTES), 0),
    );
    this.words = new Uint32Array(this.memory.buffer, 0, count).fill(0);
    this.source = this.safeSteps = 0;
  }

  /** Of the word that holds a cell. @param {number} x @param {number} y */
  index(x, y, plane = 0) {
    const row = plane * this.rows + y - this.area.y + this.shape.reach;
    return this.source + row * this.pitch + ((x - this.area.x + VECTOR) >> 5);
  }

  /** @param {Uint32Array} words rows of whole 64-bit words, from (0, 0) @param {bigint} generation */
  load(words, generation) {
    const { planes, width, height } = this.shape;
    const pitch = words.length / planes / height;
    this.layOut({ x: 0, y: 0, width, height });
    for (let row = 0; row < planes * height; row++) {
      const start = this.index(0, row % height, Math.floor(row / height));
      this.words.set(words.subarray(row * pitch, (row + 1) * pitch), start);
    }
    this.generation = generation;
  }

  /** @param {number} x @param {number} y */
  holds(x, y) {
    const { area } = this;
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
  }

  /** @param {number} x @param {number} y */
  get(x, y) {
    let state = 0;
    for (let plane = 0; plane < this.shape.planes && this.holds(x, y); plane++) {
      state |= ((this.words[this.index(x, y, plane)] >>> x) & 1) << plane;
    }
    return state;
  }

  /** @param {number} x @param {number} y @param {number} state */
  put(x, y, state) {
    for (let plane = 0; plane < this.shape.planes; plane++) {
      const at = this.index(x, y, plane);
      this.words[at] = (this.words[at] & ~(1 << x)) | (((state >> plane) & 1) << x);
    }
  }

  /** Visits each word that has live cells within an area. @param {Area} within @param {(x: number, y: number, bits: number) => void} visit */
  eachWord(within, visit) {
    const { area, words, shape } = this;
    const [left, top] = [Math.max(within.x, area.x), Math.max(within.y, area.y)];
    const right = Math.min(within.x + within.width, area.x + area.width);
    const bottom = Math.min(within.y + within.height, area.y + area.height);
    const [first, planeWords] = [32 * Math.floor(left / 32), this.rows * this.pitch];
    for (let y = top; y < bottom; y++) {
      for (let x = first, at = this.index(x, y); x < right; x += 32, at++) {
        let bits = words[at];
        for (let plane = 1; plane < shape.planes; plane++) bits |= words[at + plane * planeWords];
        if (x < left) bits &= -1 << (left - x);
        if (right - x < 32) bits &= ~(-1 << (right - x));
        if (bits) visit(x, y, bits);
      }
    }
  }

  /** Of the live cells, with the cell `also` if one is given. @param {number[]} [also] @returns {Area | null} */
  bounds(also) {
    let [left, top] = also ?? [Infinity, Infinity];
    let [right, bottom] = also ?? [-Infinity, -Infinity];
    this.eachWord(this.area, (x, y, bits) => {
      left = Math.min(left, x + 31 - Math.clz32(bits & -bits));
      right = Math.max(right, x + 31 - Math.clz32(bits));
      [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
    });
    return left > right
      ? null
      : { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
  }

  /** Moves the cells to an area with room around them. @param {number[]} [also] @returns {boolean} whether there is any */
  makeRoom(also) {
    const { planes, reach, mostCells } = this.shape;
    const live = this.bounds(also) ?? { x: 0, y: 0, width: 1, height: 1 };
    if (live.width * live.height > mostCells) return false;
    const margin = Math.max(LEAST_MARGIN, Math.min(live.width, live.height) >> 4);
    const x = 32 * Math.floor((live.x - margin) / 32);
    const width = VECTOR * Math.ceil((live.x + live.width + margin - x) / VECTOR);
    if (width * (live.height + 2 * margin) > 2 * mostCells) return false;
    const old = Object.assign(Object.create(Board.prototype), this, { words: this.words.slice() });
    this.layOut({ x, y: live.y - margin, width, height: live.height + 2 * margin });
    old.eachWord(live, (/** @type {number} */ left, /** @type {number} */ y) => {
      for (let plane = 0; plane < planes; plane++) {
        this.words[this.index(left, y, plane)] = old.words[old.index(left, y, plane)];
      }
    });
    this.safeSteps = Math.floor(margin / reach);
    return true;
  }

  /** @param {number} x @param {number} y @returns {boolean} false if the board cannot reach so far */
  toggle(x, y) {
    if (this.shape.bounded && !this.holds(x, y)) return true;
    if (!this.shape.bounded && !this.makeRoom([x, y])) return false;
    this.put(x, y, this.get(x, y) ? 0 : 1);
    return true;
  }

  /** @returns {boolean} false, with nothing changed, if the pattern has outgrown the board */
  step() {
    if (!this.shape.bounded && !this.safeSteps && !this.makeRoom()) return false;
    const { border, area, pitch, rows } = this;
    for (let at = 0; at < border.length; at += 4) {
      this.put(border[at], border[at + 1], this.get(border[at + 2], border[at + 3]));
    }
    const from = this.index(area.x, area.y);
    this.source = this.words.length / 2 - this.source;
    const bytes = [from, this.index(area.x, area.y), pitch, rows * pitch].map((words) => 4 * words);
    const counts = [Math.ceil(area.width / 64), area.height];
    this.kernel(...[...bytes, ...counts].map(BigInt), this.generation & 1n, 0n);
    this.generation++;
    this.safeSteps--;
    return true;
  }
}
