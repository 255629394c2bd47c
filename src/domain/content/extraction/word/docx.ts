import { posix } from 'node:path';
import { type Archive, openArchive } from '../archive.js';
import { readGraphics } from '../documents/drawings.js';
import { Asides, labelled } from '../documents/flow.js';
import { membersOfType, type Part, readMainPart, readPart } from '../documents/office-package.js';
import type { Extraction } from '../extraction.js';
import { childElements, type Element } from '../markup.js';
import { chunkDocument } from '../model/chunk-document.js';
import type { Block } from '../model/document.js';
import { DocxStory, type StoryContext } from './docx-story.js';
import { DocxStyles } from './docx-styles.js';

type NoteKind = Parameters<Asides['addNote']>[0];

/** The parts of a type: those that the document refers to, or else those with the usual name. */
function partsOf(archive: Archive, main: Part, type: string): Promise<Part[]> {
  const usual = new RegExp(`^word/${type}\\d*\\.xml$`);
  const related = membersOfType(main.related, type);
  const members = related.length > 0 ? related : archive.names.filter((name) => usual.test(name));
  return Promise.all([...new Set(members)].sort().map((member) => readPart(archive, member)));
}

export async function readDocx(bytes: Buffer): Promise<Extraction> {
  const archive = await openArchive(bytes);
  const main = await readMainPart(archive, 'word/document.xml');
  const rootOf = async (type: string): Promise<Element | undefined> =>
    (await partsOf(archive, main, type))[0]?.root;
  const styles = new DocxStyles(await rootOf('styles'), await rootOf('numbering'));
  const asides = new Asides();
  const unread: string[] = [];
  /** Each gives a note's blocks, by its kind and id. It is removed on first use. */
  const notes = new Map<string, () => Block[]>();
  const marks = new Map<string, string>();
  const addNote: StoryContext['addNote'] = ({ name, attributes }, ownMark) => {
    const kind = name.slice('w:'.length, -'Reference'.length) as NoteKind;
    const key = `${kind} ${attributes['w:id']}`;
    const read = notes.get(key);
    if (read && notes.delete(key)) marks.set(key, asides.addNote(kind, read(), ownMark));
    return marks.get(key) ?? '';
  };
  const storyOf = async (part: Part): Promise<DocxStory> =>
    new DocxStory({ styles, unread, addNote, graphics: await readGraphics(archive, part) });

  for (const kind of ['footnote', 'endnote', 'comment']) {
    for (const part of await partsOf(archive, main, `${kind}s`)) {
      const story = await storyOf(part);
      for (const note of childElements(part.root, `w:${kind}`)) {
        const { 'w:id': id, 'w:author': author } = note.attributes;
        notes.set(`${kind} ${id}`, () => labelled(author && `${author}:`, story.read(note)));
      }
    }
  }
  const body = (await storyOf(main)).read(main.root);
  // Comments on deleted text have no mark in what was read.
  for (const [key, read] of notes) if (key.startsWith('comment')) asides.addNote('comment', read());
  for (const type of ['header', 'footer']) {
    for (const part of await partsOf(archive, main, type)) {
      asides.addMargin((await storyOf(part)).read(part.root));
    }
  }
  // Content that was inserted as a whole file, which Word converts when it opens the document.
  const innerFiles = membersOfType(main.related, 'aFChunk').map((member) => ({
    name: posix.basename(member),
    read: () => archive.bytes(member),
  }));
  const sections = [{ blocks: [...body, ...asides.blocks] }];
  return { ...chunkDocument({ sections, unread: [...archive.unread(), ...unread] }), innerFiles };
}
