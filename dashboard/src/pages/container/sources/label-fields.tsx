import { Group, TagsInput, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';

export interface Labels {
  scope: string;
  source: string;
  tags: string[];
  /** JSON. */
  metadata: string;
}

/** What the next uploads put on each of their entries. */
export function LabelFields({
  value,
  onChange,
}: {
  value: Labels;
  onChange: (value: Labels) => void;
}): ReactNode {
  return (
    <Group gap="xs" justify="center" align="start" ta="left">
      <TextInput
        size="xs"
        label="Source"
        placeholder="file:<name>"
        value={value.source}
        onChange={(event) => onChange({ ...value, source: event.currentTarget.value })}
      />
      <TagsInput
        size="xs"
        label="Tags"
        maw={260}
        value={value.tags}
        onChange={(tags) => onChange({ ...value, tags })}
      />
      <TextInput
        size="xs"
        label="Metadata"
        placeholder='{"author": "Ada"}'
        value={value.metadata}
        onChange={(event) => onChange({ ...value, metadata: event.currentTarget.value })}
      />
      <TextInput
        size="xs"
        label="Scope"
        placeholder="Shared"
        value={value.scope}
        onChange={(event) => onChange({ ...value, scope: event.currentTarget.value })}
      />
    </Group>
  );
}
