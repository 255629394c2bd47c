// SubRip and WebVTT, in which meetings and videos are transcribed.
import { parseHtml, textOf } from '../markup.js';
import { type Block, paragraph } from '../model/document.js';

const TIME = String.raw`((?:\d{1,3}:)?\d\d?:\d\d(?:[.,]\d{1,3})?)`;
const TIMING = new RegExp(String.raw`^ *${TIME} +--> +${TIME}.*$`, 'm');

function secondsOf(time: string): number {
  const parts = time.replace(',', '.').split(':');
  return Math.round(parts.reduce((sum, part) => sum * 60 + Number(part), 0) * 1000) / 1000;
}

function withoutTags(cue: string): string {
  const named = cue.replace(/<v(?:\.\S{1,100})? ([^<>]{1,100})>/g, '$1: ');
  const plain = named.replace(
    /<\/?(?:[bciuv]|font|lang|ruby|rt|\d)(?:[ .:\d][^<>]{0,200})?>|\{\\an\d\}/g,
    '',
  );
  return textOf(parseHtml(plain.replaceAll('<', '&lt;')));
}

/** A paragraph for each cue, with its time. Empty if the text has no cue. */
export function subtitleBlocks(text: string): Block[] {
  const [preamble = '', ...parts] = text.split(TIMING);
  if (parts.length === 0) return [];
  const notes = preamble.split(/\n[ \t]*\n/).filter((piece) => piece.startsWith('NOTE'));
  const blocks = notes.map(paragraph);
  for (let at = 0; at < parts.length; at += 3) {
    const [start, end, rest] = parts.slice(at, at + 3) as [string, string, string];
    const pieces = rest.split(/\n[ \t]*\n/);
    // The last line before a timing is the number or name of the next cue.
    if (at + 3 < parts.length && pieces.length > 1) pieces.pop();
    const cue = withoutTags(pieces.join('\n')).replace(/\s+/g, ' ');
    blocks.push({ kind: 'paragraph', text: cue, seconds: [secondsOf(start), secondsOf(end)] });
  }
  return blocks;
}
