// Writes marked text. Emphasis and link targets are not in the model: they would stand between the
// words of a phrase.
import type { Inline, Run, Text } from './document.js';

/** What was left out while rendering. */
export interface Omissions {
  hiddenPassages: number;
}

/** Raised text that means the same on the line: `[1]`, `*`, `®`. */
const PLAIN_WHEN_RAISED = /^(?:\[.*\]|[*†‡§®™©°º′'’,.]+)$/s;
const ORDINAL_ENDING = /^(?:st|nd|rd|th|er|re|ère|ème|e)$/;
const LOWERED_DIGITS = '₀₁₂₃₄₅₆₇₈₉';

function toRun(inline: Inline): Run {
  if (typeof inline === 'string') return { text: inline };
  if ('text' in inline) return { ...inline };
  return { text: inline.ticked ? ' [x] ' : ' [ ] ', struck: inline.struck, hidden: inline.hidden };
}

/** Joins neighbours that `isSame` accepts, as word processors split runs at will. */
function joinRuns(runs: Run[], isSame: (a: Run, b: Run) => boolean): Run[] {
  const joined: Run[] = [];
  for (const run of runs) {
    const last = joined.at(-1);
    if (last && isSame(last, run)) last.text += run.text;
    else if (run.text) joined.push(run);
  }
  return joined;
}

/** Rewrites the text without the white space around it. */
function rewrite(text: string, write: (core: string) => string): string {
  const core = text.trim();
  return core ? text.replace(core, () => write(core)) : text;
}

/** `10^5`, `x^(n+1)`, `H₂O` and `x_i`. Search would read `10⁵` as 105, but finds `H₂O` as H2O. */
function writeScript({ text, script }: Run, before = '', after = ''): string {
  if (!script) return text;
  return rewrite(text, (core) => {
    if (script === 'sub' && /^\d+$/.test(core)) {
      return core.replace(/\d/g, (digit) => LOWERED_DIGITS[Number(digit)]!);
    }
    const isOrdinal = /\d/.test(before.slice(-1)) && ORDINAL_ENDING.test(core);
    if (script === 'super' && (isOrdinal || PLAIN_WHEN_RAISED.test(core))) return core;
    const runsOn = text.endsWith(core) && /^[\p{L}\p{N}]/u.test(after);
    const isOneTerm = /^[-−+]?[\p{L}\p{N}]+$|^\([^()]*\)$/u.test(core) && !runsOn;
    return `${script === 'super' ? '^' : '_'}${isOneTerm ? core : `(${core})`}`;
  });
}

function writeInlines(inlines: Inline[], omissions: Omissions): string {
  const runs = joinRuns(inlines.map(toRun), (a, b) => Boolean(a.hidden && b.hidden));
  omissions.hiddenPassages += runs.filter((run) => run.hidden && run.text.trim()).length;
  const shown = joinRuns(
    runs.filter((run) => !run.hidden),
    (a, b) => a.script === b.script && !a.struck === !b.struck,
  );
  const written = shown.map((run, at) => ({
    text: writeScript(run, shown[at - 1]?.text, shown[at + 1]?.text),
    struck: run.struck,
  }));
  const strike = (line: string): string => rewrite(line, (core) => `~~${core}~~`);
  return joinRuns(written, (a, b) => !a.struck === !b.struck)
    .map(({ text, struck }) => (struck ? text.split('\n').map(strike).join('\n') : text))
    .join('');
}

/** The text with its marks, and all of its white space. */
export function renderExactly(text: Text, omissions: Omissions): string {
  return typeof text === 'string' ? text : writeInlines(text, omissions);
}

export function renderText(text: Text, omissions: Omissions): string {
  return renderExactly(text, omissions)
    .replace(/[\u00ad\ufeff\0]/g, '')
    .replace(/[ \t\r\u00a0]+/g, ' ')
    .replace(/ ?\n ?/g, '\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .normalize();
}
