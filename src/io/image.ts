import { InputError } from "../core/errors.js";
import { encodePng, type Image, MOST_PIXELS, requirePixels } from "../core/image.js";
import { opened, startOf } from "./opening.js";
import { damaged, decoding } from "./reading.js";
import { type Chunks, endingAmong, type Source, separatorFor } from "./source.js";

/** The last chunk. Some editors leave bytes after it. */
const PNG_END = "\0\0\0\0IEND\xae\x42\x60\x82";

/** Four values a pixel: red, green, blue and opacity. */
export interface Pixels {
  width: number;
  height: number;
  data: ArrayLike<number>;
}

/** The picture in a PNG, JPEG or binary PGM file, with 1 channel if it is grey and else 3. PNG needs Node. */
export function readImage(source: Source): Promise<{ image: Image; notes: string[] }> {
  return opened(source, async ({ bytes }) => {
    const start = startOf(bytes);
    if (start.startsWith("\x89PNG")) return readPng(bytes);
    if (start.startsWith("\xff\xd8\xff")) return readJpeg(bytes);
    if (/^P5\s/.test(start)) return { image: readPgm(bytes, start), notes: [] };
    throw new InputError("bad-file", "This is not a PNG, JPEG or binary PGM image.", "Save it as PNG or JPEG.");
  });
}

/** Pixels as a canvas or a decoder gives them, laid over white where they are transparent. */
export function imageOf({ width, height, data }: Pixels, white = 255): { image: Image; notes: string[] } {
  let [isGrey, isOpaque] = [true, true];
  for (let at = 0; at < data.length; at += 4) {
    isGrey &&= data[at] === data[at + 1] && data[at] === data[at + 2];
    isOpaque &&= data[at + 3] === white;
  }
  const channels = isGrey ? 1 : 3;
  const values = new (white > 255 ? Uint16Array : Uint8Array)(width * height * channels);
  for (let from = 0, to = 0; from < data.length; from += 4) {
    for (let channel = 0; channel < channels; channel++) {
      const value = data[from + channel];
      values[to++] = isOpaque ? value : Math.round(white - ((white - value) * data[from + 3]) / white);
    }
  }
  return {
    image: { width, height, channels, values, white },
    notes: isOpaque ? [] : ["Laid the transparent pixels over white."],
  };
}

export const labelsEnding = (file: string) => endingAmong(file, ["png", "csv", "tsv"]);

/** Labels as a table with a line for each row of pixels, or `picture` as a PNG, by the file's ending. */
export async function writeLabels(
  file: string,
  labels: Uint8Array,
  width: number,
  picture: () => Image,
): Promise<Chunks> {
  if (labelsEnding(file) === "png") return [await encodePng(picture())];
  function* lines() {
    for (let at = 0; at < labels.length; at += width)
      yield `${labels.subarray(at, at + width).join(separatorFor(file))}\n`;
  }
  return lines();
}

async function readPng(bytes: Uint8Array) {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = file.indexOf(PNG_END, 33, "latin1");
  if (file.toString("latin1", 12, 16) !== "IHDR" || end < 0) throw damaged("PNG", "it lacks its start or its end");
  const [width, height, depth] = [file.readUInt32BE(16), file.readUInt32BE(20), file[24]];
  requirePixels(width, height);
  const { PNG } = await import("pngjs");
  const whole = file.subarray(0, end + PNG_END.length);
  const pixels = await decoding("PNG", () => PNG.sync.read(whole, { skipRescale: depth === 16 }));
  return imageOf(pixels, depth === 16 ? 65_535 : 255);
}

async function readJpeg(bytes: Uint8Array) {
  const { decode } = await import("jpeg-js");
  const limits = { maxResolutionInMP: MOST_PIXELS / 1e6, maxMemoryUsageInMB: 2500 };
  const stored = await decoding("JPEG", () => {
    try {
      return decode(bytes, { useTArray: true, tolerantDecoding: false, ...limits });
    } catch (error) {
      if (!String(error).includes("limit exceeded")) throw error;
      throw new InputError(
        "too-large",
        `The image is past the limit of ${MOST_PIXELS / 1e6} million pixels.`,
        "Scale it down, or crop it.",
      );
    }
  });
  const { default: exifr } = await import("exifr");
  // As in viewers, a damaged EXIF block counts as none.
  const orientation = await exifr.orientation(bytes).catch(() => undefined);
  const { image, notes } = imageOf(stored);
  if (!(orientation && orientation > 1 && orientation <= 8)) return { image, notes };
  return {
    image: upright(image, orientation),
    notes: [...notes, "Turned the picture upright, as its EXIF orientation says."],
  };
}

/** EXIF's orientations 2 to 8 say whether the stored rows and columns run backward, and from 5 on that they are exchanged. */
function upright(image: Image, orientation: number): Image {
  const { width, height, channels } = image;
  const [isLeftward, isUpward] = [
    [2, 3, 7, 8],
    [3, 4, 6, 7],
  ].map((cases) => cases.includes(orientation));
  const first = (isLeftward ? width - 1 : 0) + (isUpward ? (height - 1) * width : 0);
  const axes = [
    [width, isLeftward ? -1 : 1],
    [height, isUpward ? -width : width],
  ];
  const [[across, right], [down, below]] = orientation > 4 ? axes.reverse() : axes;
  const values = new Uint8Array(image.values.length);
  for (let y = 0, to = 0; y < down; y++) {
    for (let x = 0, from = first + y * below; x < across; x++, from += right)
      for (let channel = 0; channel < channels; channel++) values[to++] = image.values[from * channels + channel];
  }
  return { ...image, width: across, height: down, values };
}

function readPgm(bytes: Uint8Array, start: string): Image {
  const [header = "", ...fields] = /^P5(?:\s|#.*\n)+(\d+)(?:\s|#.*\n)+(\d+)(?:\s|#.*\n)+(\d+)\s/.exec(start) ?? [];
  const [width = 0, height = 0, white] = fields.map(Number);
  requirePixels(width, height);
  const body = bytes.subarray(header.length);
  if (!(white > 0 && white < 65_536) || body.length < width * height * (white > 255 ? 2 : 1)) {
    throw damaged("PGM", "its header does not fit its pixels");
  }
  const wide = () => new Uint16Array(width * height).map((_, at) => 256 * body[2 * at] + body[2 * at + 1]);
  return { width, height, channels: 1, white, values: white > 255 ? wide() : body.slice(0, width * height) };
}
