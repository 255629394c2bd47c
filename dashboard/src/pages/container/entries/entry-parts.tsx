import { Badge, Group, Stack, Text, type AnchorProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { describeLocator, type Entry, type Locator } from 'stowage/contract';
import { TextLink } from '../../../components/text-link';
import { Time } from '../../../components/time';
import { useContainer } from '../../../shell/container-context';

/** More than any preview shows. An entry may hold megabytes. */
const PREVIEW_LENGTH = 600;

export const previewOf = (content: string): string => content.slice(0, PREVIEW_LENGTH);

export function EntryLink({
  id,
  ...link
}: AnchorProps & { id: string; children: ReactNode }): ReactNode {
  return <TextLink to={`${useContainer().path}/entries/${id}`} {...link} />;
}

export function Tags({ tags }: { tags: string[] }): ReactNode {
  return tags.map((tag) => (
    <Badge key={tag} maw={200}>
      {tag}
    </Badge>
  ));
}

interface EntryPreviewProps {
  entry: Pick<Entry, 'id' | 'content' | 'source' | 'scope' | 'tags'> & {
    createdAt: number | string;
  };
  /** Where in its source it stands. */
  place?: string;
}

export function EntryPreview({ entry, place }: EntryPreviewProps): ReactNode {
  return (
    <Stack gap={4} fz="sm" miw={0}>
      <EntryLink id={entry.id} c="inherit" lineClamp={4}>
        {previewOf(entry.content)}
      </EntryLink>
      <Group gap={6}>
        <Text size="xs" c="dimmed">
          {[entry.scope && `Scope ${entry.scope}`, entry.source, place].filter(Boolean).join(' · ')}{' '}
          · <Time at={entry.createdAt} />
        </Text>
        <Tags tags={entry.tags} />
      </Group>
    </Stack>
  );
}

/** Of a chunk, from its properties or a match's provenance. */
export function placeOf(
  position: Locator & {
    path?: string;
    sectionHeader?: string;
    chunkIndex?: number;
    totalChunks?: number;
  },
): string {
  const { path, sectionHeader, chunkIndex, totalChunks } = position;
  const part = chunkIndex !== undefined && `part ${chunkIndex + 1} of ${totalChunks}`;
  return [path, describeLocator(position), sectionHeader, part].filter(Boolean).join(' · ');
}
