// Packs files as a ZIP archive, in the page, so that the server need not hold them all. Pictures are stored as they are.

const MOST_BYTES = 2 ** 32 - 2 ** 20;
const VERSION = 20;
const NAMES_ARE_UTF8 = 0x800;

const CRC_TABLE = Uint32Array.from({ length: 256 }, (_, byte) => {
  let remainder = byte;
  for (let bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (remainder & 1 ? 0xedb88320 : 0);
  return remainder;
});

function crc32(bytes) {
  let crc = ~0;
  for (let index = 0; index < bytes.length; index++) crc = CRC_TABLE[(crc ^ bytes[index]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

const shorts = (...values) => Uint8Array.from(values.flatMap((value) => [value, value >>> 8]));
const longs = (...values) => shorts(...values.flatMap((value) => [value & 0xffff, value >>> 16]));

function dosTimeAndDate(now) {
  const time = (now.getHours() << 11) | (now.getMinutes() << 5) | (now.getSeconds() >> 1);
  return [time, ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate()];
}

/** `files` maps names to blobs. */
export async function archive(files) {
  const entries = [];
  const directory = [];
  let offset = 0;
  for (const [title, blob] of files) {
    const name = new TextEncoder().encode(title);
    const description = [
      shorts(VERSION, NAMES_ARE_UTF8, 0, ...dosTimeAndDate(new Date())),
      longs(crc32(new Uint8Array(await blob.arrayBuffer())), blob.size, blob.size),
      shorts(name.length, 0),
    ];
    entries.push(new Blob([longs(0x04034b50), ...description, name, blob]));
    directory.push(longs(0x02014b50), shorts(VERSION), ...description, shorts(0, 0, 0), longs(0, offset), name);
    offset += entries.at(-1).size;
    if (offset > MOST_BYTES) throw new Error("An archive holds at most 4 GB. Choose a smaller size, or fewer photos.");
  }
  const listing = new Blob(directory);
  const end = [longs(0x06054b50), shorts(0, 0, files.size, files.size), longs(listing.size, offset), shorts(0)];
  return new Blob([...entries, listing, ...end], { type: "application/zip" });
}
