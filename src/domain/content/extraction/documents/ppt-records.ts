// The records of a PowerPoint 97-2003 file. Names and offsets are those of [MS-PPT].
import { UnreadableFileError } from '../extracted.js';
import { passwordError } from '../extraction.js';
import { checkNesting } from '../limits.js';
import { openCompoundFile } from './compound-file.js';

export const TYPES = {
  slideAtom: 0x03ef, slidePersist: 0x03f3, slideShowInfo: 0x03f9, objectReference: 0x0bc1,
  placeholder: 0x0bc3, textReference: 0x0f9e, textHeader: 0x0f9f, textChars: 0x0fa0,
  textStyle: 0x0fa1, textBytes: 0x0fa8, numbering: 0x0fac, outlineNumbering: 0x0fae,
  string: 0x0fba, slideList: 0x0ff0, userEdit: 0x0ff5, tagData: 0x138b, comment: 0x2ee0,
  group: 0xf003, shape: 0xf004, shapeType: 0xf00a, textBox: 0xf00d, childAnchor: 0xf00f,
  moreOptions: 0xf122, font: 0x0fb7, margins: 0x0fd9,
}; // prettier-ignore
const IS_ENCRYPTED = 0xf3d1c4df;
const CONTAINER = 0xf;

export interface PptRecord {
  type: number;
  instance: number;
  isContainer: boolean;
  body: Buffer;
}

function recordAt(bytes: Buffer, at: number): PptRecord {
  const [head, type] = [bytes.readUInt16LE(at), bytes.readUInt16LE(at + 2)];
  const body = bytes.subarray(at + 8, at + 8 + bytes.readUInt32LE(at + 4));
  const isContainer = (head & 0xf) === CONTAINER || type === TYPES.tagData;
  return { type, instance: head >> 4, isContainer, body };
}

export function childrenOf(parent: PptRecord | undefined, type?: number): PptRecord[] {
  const children: PptRecord[] = [];
  for (let at = 0; parent && at + 8 <= parent.body.length; at += 8 + children.at(-1)!.body.length) {
    children.push(recordAt(parent.body, at));
  }
  return children.filter((child) => type === undefined || child.type === type);
}

/** The outermost records of a type inside a record. */
export function findRecords(parent: PptRecord | undefined, type: number, depth = 0): PptRecord[] {
  checkNesting(depth);
  return childrenOf(parent).flatMap((child) => {
    if (child.type === type) return child;
    return child.isContainer ? findRecords(child, type, depth + 1) : [];
  });
}

/**
 * Finds the latest version of each record. A fast save appends what has changed, so the stream may
 * also hold deleted slides and old text.
 */
export function openPresentation(bytes: Buffer): {
  document: PptRecord;
  recordById: (id: number) => PptRecord;
} {
  const stream = openCompoundFile(bytes);
  const [records, user] = [stream('PowerPoint Document'), stream('Current User')];
  if (stream('EncryptedPackage').length > 0) throw passwordError();
  if (user.length < 20 || stream('Header').length > 0) {
    throw new UnreadableFileError(
      'The file is from PowerPoint 95 or earlier, which is not read. Save it as PPTX.',
    );
  }
  const latest = user.readUInt32LE(16);
  // An edit of more than 28 bytes names a record with the keys.
  const edit = recordAt(records, latest).body;
  if (user.readUInt32LE(12) === IS_ENCRYPTED || edit.length > 28) throw passwordError();
  const offsets = new Map<number, number>();
  for (let at = latest, later = Infinity; at > 0 && at < later;) {
    const { type, body } = recordAt(records, at);
    if (type !== TYPES.userEdit) throw new Error('its list of slides is missing');
    const directory = recordAt(records, body.readUInt32LE(12)).body;
    for (let entry = 0; entry < directory.length; entry += 4) {
      const head = directory.readUInt32LE(entry);
      for (let index = 0; index < head >>> 20; index++) {
        const [id, offset] = [(head & 0xfffff) + index, directory.readUInt32LE((entry += 4))];
        if (!offsets.has(id)) offsets.set(id, offset);
      }
    }
    [later, at] = [at, body.readUInt32LE(8)];
  }
  const recordById = (id: number): PptRecord => {
    if (!offsets.has(id)) throw new Error('one of its slides is missing');
    return recordAt(records, offsets.get(id)!);
  };
  return { document: recordById(edit.readUInt32LE(16)), recordById };
}
