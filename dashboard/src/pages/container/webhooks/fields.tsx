import { Checkbox, MultiSelect, Stack, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { EVENT_TYPES, JOB_TYPE_NAMES, type Webhook } from 'stowage/contract';
import type { Fields } from '../../../components/actions';
import { listOf } from '../../../components/fields';

type Settings = Pick<Webhook, 'description' | 'events' | 'workflowTypes'> & { url: string };

export function settingsOf({ url = '', description, workflowTypes, ...ticked }: Fields): Settings {
  return {
    url,
    description: description || null,
    events: EVENT_TYPES.filter((type) => type in ticked),
    workflowTypes: (listOf(workflowTypes) ?? null) as Webhook['workflowTypes'],
  };
}

export function WebhookFields({ webhook }: { webhook?: Webhook }): ReactNode {
  return (
    <>
      <TextInput
        label="URL"
        name="url"
        type="url"
        placeholder="https://example.com/stowage"
        defaultValue={webhook?.url ?? undefined}
        required
        withAsterisk={false}
        data-autofocus
      />
      <TextInput
        label="Description"
        name="description"
        maxLength={200}
        defaultValue={webhook?.description ?? undefined}
      />
      <Checkbox.Group label="Events" defaultValue={webhook?.events ?? [...EVENT_TYPES]}>
        <Stack gap="xs" mt="xs">
          {EVENT_TYPES.map((type) => (
            <Checkbox key={type} name={type} value={type} label={type} />
          ))}
        </Stack>
      </Checkbox.Group>
      <MultiSelect
        label="Workflows"
        name="workflowTypes"
        description="Send workflow events only for these types. None means all"
        data={JOB_TYPE_NAMES}
        defaultValue={webhook?.workflowTypes ?? []}
      />
    </>
  );
}
