// A file records what read it: the readers' version, then each engine that it needed, as in
// `2; ocr=<the engine's version>`. A file from before versions were recorded has none.
import type { EngineKind, Recognizers } from './recognition/engine.js';

/** Raise this when a release changes what a reader yields. */
const READERS_VERSION = '2';

/** In place of an engine's version: it was switched off; some of its ranges failed. */
export const OFF = 'off';
export const INCOMPLETE = 'incomplete';

export type EngineUse = [kind: EngineKind, version: string];

const SEPARATOR = '; ';

const describeUse = ([kind, version]: EngineUse): string =>
  `${kind}=${version.replaceAll(';', ',')}`;

export function readerVersionOf(uses: EngineUse[]): string {
  return [READERS_VERSION, ...new Set(uses.map(describeUse).toSorted())].join(SEPARATOR);
}

function usesOf(recorded: string | null): EngineUse[] {
  const [, ...uses] = (recorded ?? '').split(SEPARATOR);
  return uses.map((use) => use.split(/=(.*)/s, 2) as EngineUse);
}

/** Whether reading the file again may give more, or other, text. */
export function isOutdated(recorded: string | null, recognizers: Recognizers): boolean {
  if (recorded?.split(SEPARATOR)[0] !== READERS_VERSION) return true;
  return usesOf(recorded).some((use) => {
    const [kind] = use;
    const engine = recognizers[kind];
    return engine !== undefined && describeUse(use) !== describeUse([kind, engine.version]);
  });
}

/** An engine that gave the file text and is now switched off, so that reading it again would lose that. */
export function missingEngine(
  recorded: string | null,
  recognizers: Recognizers,
): EngineKind | undefined {
  return usesOf(recorded).find(
    ([kind, version]) => !recognizers[kind] && version !== OFF && version !== INCOMPLETE,
  )?.[0];
}
