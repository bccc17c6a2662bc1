const crypto = require('node:crypto');
const fs = require('node:fs');

const dir = process.env.REHEARSE_TAP;
const drawn = fs.openSync(`${dir}/drawn`, 'a');
const fillForReal = crypto.randomFillSync;
let feed = Buffer.alloc(0);
let rest = feed;

function fill(target, offset = 0, size = undefined) {
  const all = ArrayBuffer.isView(target) ? Buffer.from(target.buffer, target.byteOffset, target.byteLength) : Buffer.from(target);
  const width = target.BYTES_PER_ELEMENT ?? 1;
  const bytes = all.subarray(offset * width, size === undefined ? undefined : (offset + size) * width);
  const latest = fs.readFileSync(`${dir}/feed`);
  if (!latest.equals(feed)) [feed, rest] = [latest, latest.subarray(latest.indexOf('\n') + 1)];
  rest = rest.subarray(rest.copy(fillForReal(bytes)));
  fs.writeSync(drawn, bytes);
  return target;
}

/** Lets a function also take Node's callback as its last argument. */
function withCallback(draw) {
  return (...args) => {
    if (typeof args.at(-1) !== 'function') return draw(...args);
    const callback = args.pop();
    process.nextTick(callback, null, draw(...args));
  };
}

const bytes = (size) => fill(Buffer.alloc(size));

function uuid() {
  const id = bytes(16);
  id[6] = (id[6] & 0x0f) | 0x40;
  id[8] = (id[8] & 0x3f) | 0x80;
  return id.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function integer(...bounds) {
  const [min, max] = bounds.length > 1 ? bounds : [0, ...bounds];
  return min + (bytes(6).readUIntBE(0, 6) % (max - min));
}

Object.assign(crypto, {
  randomBytes: withCallback(bytes),
  randomFill: withCallback(fill),
  randomFillSync: fill,
  randomInt: withCallback(integer),
  randomUUID: uuid,
});
Object.assign(Object.getPrototypeOf(crypto.webcrypto), { getRandomValues: (array) => fill(array), randomUUID: uuid });
require('node:module').syncBuiltinESMExports();
