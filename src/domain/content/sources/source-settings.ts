// What follows from a source's kind and settings.
import { posix } from 'node:path';
import type { SourceRow } from '../../../adapters/database/source-tables.js';
import { sha256 } from '../../../common/ids.js';
import type { SourceDefinition, SourceKind } from '../../../contract/source-kinds.js';

/** A definition without its credentials. */
export type SourceTarget = {
  [Kind in SourceKind]: Pick<Extract<SourceDefinition, { kind: Kind }>, 'kind' | 'settings'>;
}[SourceKind];

const LONGEST_DEFAULT_PREFIX = 100;

export function targetOf({ kind, settings }: SourceRow): SourceTarget {
  return { kind, settings: JSON.parse(settings) } as SourceTarget;
}

export function locationOf({ kind, settings }: SourceTarget): string {
  if (kind === 'folder') return settings.path;
  return kind === 's3' ? `s3://${settings.bucket}/${settings.prefix ?? ''}` : settings.url;
}

/** Whom its credentials are sent to. A bucket's name may be part of the host's. */
export function recipientOf({ kind, settings }: SourceTarget): string {
  if (kind === 'folder') return '';
  if (kind !== 's3') return new URL(settings.url).origin;
  return `${settings.endpoint ? new URL(settings.endpoint).origin : 'aws'} ${settings.bucket}`;
}

function nameOf({ kind, settings }: SourceTarget): string {
  if (kind === 'folder') return posix.basename(settings.path.replaceAll('\\', '/'));
  if (kind === 's3') return `${settings.bucket}/${settings.prefix ?? ''}`;
  const { hostname, pathname } = new URL(settings.url);
  if (kind === 'git') return `${posix.basename(pathname, '.git')}/${settings.folder ?? ''}`;
  return hostname + (kind === 'url' ? pathname : pathname.replace(/[^/]*$/, ''));
}

/** One folder deep, since the prefixes of two sources may not contain each other. */
export function defaultPrefixOf(target: SourceTarget): string {
  const words =
    nameOf(target)
      .normalize()
      .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]*/gu) ?? [];
  return `${Array.from(words.join('-')).slice(0, LONGEST_DEFAULT_PREFIX).join('') || target.kind}/`;
}

/**
 * Returns the function that turns an item's version into the one stored with its file. Versions of
 * two places cannot be compared, so a source that is pointed elsewhere reads everything again.
 */
export function versionStamperOf(source: SourceRow): (version: string) => string {
  const { url, path, bucket, prefix, endpoint, folder, under } = JSON.parse(
    source.settings,
  ) as Partial<Record<string, string>>;
  const place = sha256(JSON.stringify([url, path, bucket, prefix, endpoint, folder, under]));
  return (version) => `${place.slice(0, 8)} ${version}`;
}
