// Messages to and from Python, as ui/wire.py lays them out.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

const LENGTH = 4;

/** @param {object} header @param {Bytes} [data] */
export function encode(header, data = new Uint8Array()) {
  const text = new TextEncoder().encode(JSON.stringify(header));
  const message = new Uint8Array(LENGTH + text.length + data.length);
  new DataView(message.buffer).setUint32(0, text.length, true);
  message.set(text, LENGTH);
  message.set(data, LENGTH + text.length);
  return message;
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
