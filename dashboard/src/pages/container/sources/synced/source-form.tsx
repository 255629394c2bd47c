import { Group, NativeSelect, PasswordInput, Stack, Textarea, TextInput } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { JsonObject, Source } from 'stowage/contract';
import { api } from '../../../../api/client';
import { useApi } from '../../../../api/queries';
import { DialogButton, type Fields } from '../../../../components/actions';
import { listOf } from '../../../../components/fields';
import { useContainer } from '../../../../shell/container-context';
import { describeInterval, KINDS, type KindField } from './kinds';

const INTERVALS = [5, 15, 60, 6 * 60, 24 * 60, 7 * 24 * 60, null];

function valueOf({ type }: KindField, text: string): unknown {
  if (type === 'number') return Number(text);
  return type === 'lines' ? text.split(/\s*\n\s*/) : text;
}

/** Those that were filled in, or undefined if none was. */
function valuesOf(wanted: KindField[], fields: Fields): JsonObject | undefined {
  const given = wanted.flatMap((field) => {
    const text = fields[field.name]?.trim();
    return text ? [[field.name, valueOf(field, text)] as const] : [];
  });
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

function requestOf(
  kind: Source['kind'],
  fields: Fields,
): { settings: JsonObject; credentials?: JsonObject; intervalMinutes: number | null } {
  return {
    settings: valuesOf(KINDS[kind].settings, fields) ?? {},
    credentials: valuesOf(KINDS[kind].credentials, fields),
    intervalMinutes: Number(fields.intervalMinutes) || null,
  };
}

function SettingField({ field, value }: { field: KindField; value: unknown }): ReactNode {
  const { type, isRequired, ...shown } = field;
  const defaultValue = [(value ?? '') as string | number | string[]].flat().join('\n');
  if (type === 'lines') return <Textarea {...shown} defaultValue={defaultValue} autosize />;
  return (
    <TextInput
      {...shown}
      defaultValue={defaultValue}
      inputMode={type === 'number' ? 'decimal' : undefined}
      required={isRequired}
      withAsterisk={false}
    />
  );
}

function KindFields({ kind, source }: { kind: Source['kind']; source?: Source }): ReactNode {
  const { containerId } = useContainer();
  const { data } = useApi('listSourceFolders', { containerId }, { enabled: kind === 'folder' });
  const granted = data?.folders.length
    ? `At or under ${data.folders.join(', ')}`
    : 'The operator has granted no folder to this container: see “stowage source grant”';
  const settings: JsonObject = source?.settings ?? {};
  const interval = source ? source.intervalMinutes : 60;
  return (
    <Stack>
      {KINDS[kind].settings.map((field) => (
        <SettingField
          key={field.name}
          field={field.name === 'path' ? { ...field, description: granted } : field}
          value={settings[field.name]}
        />
      ))}
      {KINDS[kind].credentials.map(({ name, label, placeholder, isRequired }) => (
        <PasswordInput
          key={name}
          name={name}
          label={label}
          placeholder={
            source?.hasCredentials ? 'Leave all empty to keep those stored' : placeholder
          }
          required={isRequired && !source?.hasCredentials}
          withAsterisk={false}
          autoComplete="new-password"
        />
      ))}
      <NativeSelect
        label="Runs"
        name="intervalMinutes"
        defaultValue={`${interval}`}
        data={[...new Set([...INTERVALS, interval])].map((minutes) => ({
          value: `${minutes}`,
          label: describeInterval(minutes),
        }))}
      />
    </Stack>
  );
}

function NewSourceFields(): ReactNode {
  const [kind, setKind] = useState<Source['kind']>('site');
  return (
    <>
      <NativeSelect
        label="Kind"
        name="kind"
        value={kind}
        onChange={(event) => setKind(event.currentTarget.value as Source['kind'])}
        data={Object.entries(KINDS).map(([value, { label }]) => ({ value, label }))}
      />
      <KindFields key={kind} kind={kind} />
      <TextInput label="Store under" name="pathPrefix" placeholder="A folder named after it" />
      <Group grow>
        <TextInput label="Its tags" name="tags" placeholder="Separated by commas" />
        <TextInput label="Its scope" name="scope" placeholder="Shared" />
      </Group>
    </>
  );
}

export function AddSourceButton(): ReactNode {
  const { containerId, whyNot } = useContainer();
  function add(fields: Fields): Promise<Source> {
    const kind = fields.kind as Source['kind'];
    return api.createSource({
      containerId,
      kind,
      ...requestOf(kind, fields),
      prefix: fields.pathPrefix || undefined,
      tags: listOf(fields.tags),
      scope: fields.scope || undefined,
    });
  }
  return (
    <DialogButton label="Add source" whyNot={whyNot.install ?? whyNot.edit} action={add}>
      <NewSourceFields />
    </DialogButton>
  );
}

export function EditSourceButton({ source }: { source: Source }): ReactNode {
  const { containerId } = useContainer();
  const { id: sourceId, kind } = source;
  return (
    <DialogButton
      label="Edit"
      title="Edit this source"
      submitLabel="Save"
      variant="default"
      action={(fields) => api.updateSource({ containerId, sourceId, ...requestOf(kind, fields) })}
    >
      <KindFields kind={kind} source={source} />
    </DialogButton>
  );
}
