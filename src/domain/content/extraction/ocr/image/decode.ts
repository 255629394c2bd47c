import { loadImage } from '@napi-rs/canvas';
import { imageMeta } from 'image-meta';
import UTIF, { type IFD } from 'utif2';
import { UnreadableFileError } from '../../extracted.js';
import { checkPixelCount } from '../../limits.js';
import { fromRgba, paint, type Raster, resample, scaleWithinLimit, transpose } from './raster.js';

export interface Picture {
  pageCount: number;
  /** Pages count from 1. */
  decode(page: number): Promise<Raster>;
}

const TAGS = {
  subfileType: 254,
  width: 256,
  height: 257,
  compression: 259,
  colors: 262,
  orientation: 274,
  samples: 277,
  xResolution: 282,
  yResolution: 283,
  planes: 284,
};
/** None, three kinds of fax, LZW, two of JPEG, two of Deflate, and PackBits. */
const TIFF_COMPRESSIONS = [1, 2, 3, 4, 5, 6, 7, 8, 32946, 32773];
const [CMYK, YCBCR] = [5, 6];

/** A fraction is stored as a pair. */
function tagOf(page: IFD, name: keyof typeof TAGS): number | undefined {
  const value = (page[`t${TAGS[name]}`] as (number | [number, number])[] | undefined)?.[0];
  return Array.isArray(value) ? value[0] / value[1] : value;
}

/** The decoder gives a blank or scrambled picture for what it does not know. */
function checkTiffVariant(page: IFD): void {
  const colors = tagOf(page, 'colors') ?? 0;
  const isPlanar = tagOf(page, 'planes') === 2 && (tagOf(page, 'samples') ?? 1) > 1;
  const isKnown = TIFF_COMPRESSIONS.includes(tagOf(page, 'compression') ?? 1);
  if (isKnown && !isPlanar && colors !== CMYK && colors <= YCBCR) return;
  throw new UnreadableFileError(
    'The compression or the colours of this TIFF are not supported. Save it as PNG or PDF.',
  );
}

function decodeTiff(bytes: ArrayBuffer, tags: IFD): Raster {
  // The decoder keeps the pixels on the object that it is given.
  const page = { ...tags };
  checkPixelCount(tagOf(page, 'width')!, tagOf(page, 'height')!);
  checkTiffVariant(page);
  UTIF.decodeImage(bytes, page);
  const raster = fromRgba(UTIF.toRGBA8(page), page.width, page.height);
  // A fax has half as many dots down as across.
  const ratio = tagOf(page, 'xResolution')! / tagOf(page, 'yResolution')!;
  const square = resample(raster, 1, 0, ratio > 0.2 && ratio < 5 ? ratio : 1);
  // Turns are found from the text. Only mirroring has to be undone.
  return [2, 4, 5, 7].includes(tagOf(page, 'orientation') ?? 1) ? transpose(square) : square;
}

function openTiff(bytes: Buffer): Picture {
  const buffer = new Uint8Array(bytes).buffer;
  const isThumbnail = (page: IFD): boolean => ((tagOf(page, 'subfileType') ?? 0) & 1) === 1;
  const pages = UTIF.decode(buffer).filter((page) => tagOf(page, 'width') && !isThumbnail(page));
  if (pages.length === 0) throw new Error('it has no page that can be read');
  return { pageCount: pages.length, decode: async (page) => decodeTiff(buffer, pages[page - 1]!) };
}

/** Where a JPEG's pixels start. The segments before them may hold a whole thumbnail. */
function startOfScan(jpeg: Buffer): number {
  let at = 2;
  while (at + 4 <= jpeg.length && jpeg[at] === 0xff && jpeg[at + 1] !== 0xda) {
    at += jpeg[at + 1] === 0xff ? 1 : 2 + jpeg.readUInt16BE(at + 2);
  }
  return at;
}

/** The canvas would draw what there is of such a file, and say nothing of the rest. */
function isCutShort(bytes: Buffer, type?: string): boolean {
  if (type === 'jpg') return !bytes.includes('ffd9', startOfScan(bytes), 'hex');
  return type === 'png' && bytes.lastIndexOf('IEND') < 0;
}

/** The canvas follows the EXIF orientation, and takes the first frame of an animation. */
function openSingle(bytes: Buffer): Picture {
  const { width, height, type } = imageMeta(bytes);
  checkPixelCount(width, height);
  if (isCutShort(bytes, type)) throw new Error('its end is missing');
  return {
    pageCount: 1,
    async decode() {
      const image = await loadImage(bytes);
      const scale = scaleWithinLimit(image.width, image.height, 1);
      return paint(image.width * scale, image.height * scale, (canvas) =>
        canvas.getContext('2d').drawImage(image, 0, 0, canvas.width, canvas.height),
      );
    },
  };
}

export function openPicture(bytes: Buffer, mimeType: string): Picture {
  return mimeType === 'image/tiff' ? openTiff(bytes) : openSingle(bytes);
}
