import type { Source, SourceRun } from 'stowage/contract';
import { formatCount, formatNumber } from '../../../../format';

export interface KindField {
  name: string;
  label: string;
  description?: string;
  placeholder?: string;
  type?: 'number' | 'lines';
  isRequired?: boolean;
}

const address = (placeholder: string, description?: string): KindField => ({
  name: 'url',
  label: 'Address',
  placeholder,
  description,
  isRequired: true,
});

const PATTERNS = 'Patterns as in .gitignore, one a line';
const FILTERS: KindField[] = [
  { name: 'include', label: 'Only these paths', placeholder: PATTERNS, type: 'lines' },
  { name: 'exclude', label: 'Not these paths', placeholder: PATTERNS, type: 'lines' },
];
const AUTHORIZATION: KindField[] = [
  { name: 'authorization', label: 'Authorization header', placeholder: 'Only if it needs one' },
];

export const KINDS: Record<
  Source['kind'],
  { label: string; settings: KindField[]; credentials: KindField[] }
> = {
  site: {
    label: 'Website',
    settings: [
      address('https://example.com/docs/', 'A sitemap, or the page from which links are followed'),
      { name: 'under', label: 'Only addresses that start with', placeholder: 'Its folder' },
      { name: 'maxPages', label: 'Pages at most', placeholder: '1000', type: 'number' },
      { name: 'requestsPerSecond', label: 'Requests a second', placeholder: '2', type: 'number' },
      ...FILTERS,
    ],
    credentials: AUTHORIZATION,
  },
  url: {
    label: 'Page or file',
    settings: [address('https://example.com/prices.pdf')],
    credentials: AUTHORIZATION,
  },
  git: {
    label: 'Git repository',
    settings: [
      address('https://example.com/team/handbook.git'),
      { name: 'branch', label: 'Branch', placeholder: 'The default branch' },
      { name: 'folder', label: 'Folder', placeholder: 'The whole repository' },
      ...FILTERS,
    ],
    credentials: [
      { name: 'token', label: 'Access token', placeholder: 'Only if it is private' },
      { name: 'username', label: 'User name', placeholder: 'Only if the token needs one' },
    ],
  },
  s3: {
    label: 'S3 bucket',
    settings: [
      { name: 'bucket', label: 'Bucket', isRequired: true },
      { name: 'prefix', label: 'Folder', placeholder: 'The whole bucket' },
      { name: 'region', label: 'Region', placeholder: 'us-east-1' },
      { name: 'endpoint', label: 'Endpoint', placeholder: "Only if it is not Amazon's" },
      ...FILTERS,
    ],
    credentials: [
      { name: 'accessKeyId', label: 'Access key id', isRequired: true },
      { name: 'secretAccessKey', label: 'Secret access key', isRequired: true },
      { name: 'sessionToken', label: 'Session token', placeholder: 'Only for temporary keys' },
    ],
  },
  folder: {
    label: 'Folder on the server',
    settings: [{ name: 'path', label: 'Folder', isRequired: true }, ...FILTERS],
    credentials: [],
  },
};

const UNITS = { week: 7 * 24 * 60, day: 24 * 60, hour: 60, minute: 1 };

export function describeInterval(minutes: number | null): string {
  if (minutes === null) return 'On request';
  const [unit, length] = Object.entries(UNITS).find(([, each]) => minutes % each === 0)!;
  return `Every ${minutes === length ? unit : formatCount(minutes / length, unit)}`;
}

const ACTIONS = ['added', 'changed', 'renamed', 'removed', 'held', 'failed', 'skipped'] as const;

export function describeCounts(run: SourceRun): string {
  const made = ACTIONS.filter((action) => run[action] > 0);
  const counts = made.map((action) => `${formatNumber(run[action])} ${action}`).join(', ');
  return counts || (run.status === 'running' ? 'No changes yet' : 'No changes');
}
