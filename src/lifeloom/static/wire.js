// Messages to and from Python, as ui/wire.py lays them out.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const LENGTH = 4;
const LONGEST_PIECE = 1 << 20;

/** @param {object} header @param {Bytes} data */
function encode(header, data) {
  const text = new TextEncoder().encode(JSON.stringify(header));
  const message = new Uint8Array(LENGTH + text.length + data.length);
  new DataView(message.buffer).setUint32(0, text.length, true);
  message.set(text, LENGTH);
  message.set(data, LENGTH + text.length);
  return message;
}

/** @param {object} header @param {Bytes} [data] */
export function* inPieces(header, data = new Uint8Array()) {
  if (data.length <= LONGEST_PIECE) {
    yield encode(header, data);
    return;
  }
  for (let start = 0; start < data.length; start += LONGEST_PIECE) {
    const piece = [start, data.length];
    yield encode({ ...header, piece }, data.subarray(start, start + LONGEST_PIECE));
  }
}

/** @param {Bytes} message @returns {Promise<[any, Bytes]>} */
export async function decode(message) {
  const end = LENGTH + new DataView(message.buffer, message.byteOffset).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(message.subarray(LENGTH, end)));
  const data = message.subarray(end);
  if (!header.packed) return [header, data];
  const { readable, writable } = new DecompressionStream("deflate");
  const writer = writable.getWriter();
  writer.write(data);
  writer.close();
  return [header, new Uint8Array(await new Response(readable).arrayBuffer())];
}
