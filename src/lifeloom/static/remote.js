// The page's handle on its player: sends commands, and passes on frames, status and replies.

import { decode, inPieces } from "./wire.js";

/**
 * @import { Bytes } from "./wire.js"
 * @import { Frame } from "./draw.js"
 * @typedef {(header: any, data: Bytes) => void} Listener
 */

const PALETTE_BYTES = 768;

/** @param {any} header @param {Bytes} data @returns {Frame} */
function readFrame(header, data) {
  let end = PALETTE_BYTES;
  const layers = Object.entries(header.layers).map(([name, [column, row, columns, rows]]) => {
    const values = data.subarray(end, end + columns * rows);
    end += values.length;
    return [name, { column, row, columns, rows, values }];
  });
  return {
    ...header,
    palette: data.subarray(0, PALETTE_BYTES),
    layers: Object.fromEntries(layers),
  };
}

export class Remote {
  /** @param {(message: Bytes) => void} post */
  constructor(post) {
    this.post = post;
    /** As player/status.py describes it. @type {Record<string, any>} */
    this.status = {};
    /** @type {Record<string, Listener[]>} */
    this.listeners = {};
    /** @type {[string[], (status: any) => void][]} */
    this.watchers = [];
    /** @type {[any, Bytes][]} */
    this.unshown = [];
    this.decoding = Promise.resolve();
    this.partial = { whole: new Uint8Array(), filled: 0 };
  }

  /** @param {string} command @param {object} [details] @param {Bytes} [data] */
  send(command, details = {}, data = undefined) {
    for (const message of inPieces({ do: command, ...details }, data)) this.post(message);
  }

  /** A handler that sends a command. @param {string} command @param {object} [details] */
  sender(command, details = {}) {
    return () => this.send(command, details);
  }

  /** @param {string} kind @param {Listener} listener */
  on(kind, listener) {
    this.listeners[kind] = [...(this.listeners[kind] ?? []), listener];
  }

  /** @param {string} kind @param {any} header @param {Bytes} [data] */
  emit(kind, header, data = new Uint8Array()) {
    for (const listener of this.listeners[kind] ?? []) listener(header, data);
  }

  /** Calls back when any of some fields changes. @param {string} fields @param {(status: any) => void} update */
  watch(fields, update) {
    this.watchers.push([fields.split(" "), update]);
  }

  /** @param {Bytes} message */
  receive(message) {
    this.decoding = this.decoding
      .then(() => decode(message))
      .then(([header, data]) => {
        if (header.piece) this.join(header, data);
        else if (header.kind !== "frame") this.emit(header.kind, header, data);
        else if (this.unshown.push([header, data]) === 1) requestAnimationFrame(() => this.show());
      })
      .catch(reportError);
  }

  /** Data that has lost a piece to a dropped connection is never passed on. @type {Listener} */
  join(header, data) {
    const [start, length] = header.piece;
    if (start === 0) this.partial = { whole: new Uint8Array(length), filled: 0 };
    const { whole, filled } = this.partial;
    if (start !== filled || length !== whole.length) return;
    whole.set(data, start);
    this.partial.filled += data.length;
    if (this.partial.filled < length) return;
    this.partial = { whole: new Uint8Array(), filled: 0 };
    this.emit(header.kind, header, whole);
  }

  /** Draws the newest frame. Answering first lets Python make the next one meanwhile. */
  show() {
    const frames = this.unshown.splice(0);
    for (const _ of frames) this.send("shown");
    const news = Object.assign({}, ...frames.map(([header]) => header.status));
    Object.assign(this.status, news);
    this.emit("frame", readFrame(...frames[frames.length - 1]));
    for (const [fields, update] of this.watchers) {
      if (fields.some((name) => name in news)) update(this.status);
    }
  }
}
