import { Alert, NativeSelect, PasswordInput, Stack, TextInput } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ApiKey, KeyRequest, Permission } from 'stowage/contract';
import { api } from '../api/client';
import { asWords, DAY, formatCount } from '../format';
import { DialogButton, IN_ROW, type Fields, type GuardedProps } from './actions';
import { Snippet } from './copy';
import { Captioned, DataTable } from './data-table';
import { Loaded } from './feedback';
import { LevelField, listOf, NameField, ToolListField } from './fields';
import { Empty } from './page';
import { StatusBadge } from './status-badge';
import { Time } from './time';

const LIFETIMES = [
  { value: '', label: 'Never' },
  ...[7, 30, 90, 365].map((days) => ({ value: String(days), label: `After ${days} days` })),
];

/** What a key reaches: one container, or all of an organization's. */
type Reach = { containerId: string } | { org: string };

type KeyFields = Pick<KeyRequest, 'name' | 'level'> & Fields;

interface NewKeyProps extends Partial<GuardedProps> {
  reach: Reach;
  /** The person's own level at the container. */
  highest?: Permission;
  name?: string;
  /** Takes the secret, which the dialog would otherwise show. */
  onMade?: (secret: string) => void;
}

function Secret({ secret }: { secret: string }): ReactNode {
  return (
    <Stack>
      <Alert>Copy the key now. It is not shown again.</Alert>
      <Snippet label="API key" text={secret} />
    </Stack>
  );
}

const expiryIn = (days: string | undefined): string | null =>
  days ? new Date(Date.now() + Number(days) * DAY).toISOString() : null;

const ExpiryField = (): ReactNode => <NativeSelect label="Expires" name="days" data={LIFETIMES} />;

export function NewKeyButton({ reach, highest, name, onMade, ...button }: NewKeyProps): ReactNode {
  function create({ days, tools, scope, ...fields }: KeyFields): Promise<{ secret: string }> {
    const key = {
      ...fields,
      tools: listOf(tools),
      scope: scope || undefined,
      expiresAt: expiryIn(days),
    };
    return 'org' in reach
      ? api.createAccountKey({ ...reach, ...key })
      : api.createContainerKey({ ...reach, ...key });
  }
  return (
    <DialogButton
      label="New key"
      {...button}
      title="New API key"
      submitLabel="Create key"
      action={create}
      onDone={({ secret }) => onMade?.(secret)}
      showResult={onMade ? undefined : (made) => <Secret secret={made.secret} />}
    >
      <NameField
        defaultValue={name}
        description="What will use it. It labels what the key writes"
      />
      <LevelField value={highest === 'viewer' ? 'viewer' : 'editor'} highest={highest} />
      <ExpiryField />
      <TextInput
        label="Scope"
        name="scope"
        description="A user or project. The key then sees only its entries and shared ones, and manages nothing"
        placeholder="None: it sees everything"
      />
      {'containerId' in reach && <ToolListField {...reach} />}
    </DialogButton>
  );
}

export function NewOperatorKeyButton(): ReactNode {
  return (
    <DialogButton
      label="New key"
      title="New operator key"
      submitLabel="Create key"
      variant="default"
      action={({ name = '', days, password }) =>
        api.createOperatorKey({ name, password, expiresAt: expiryIn(days) })
      }
      showResult={(made) => <Secret secret={made.secret} />}
    >
      <NameField description="Who or what will use it" />
      <ExpiryField />
      <PasswordInput
        label="Your password"
        name="password"
        autoComplete="current-password"
        required
        withAsterisk={false}
      />
    </DialogButton>
  );
}

function statusOf({ revokedAt, expiresAt }: ApiKey): string {
  if (revokedAt) return 'revoked';
  return expiresAt && Date.parse(expiresAt) < Date.now() ? 'expired' : 'active';
}

function describe({ prefix, level, tools, scope }: ApiKey): string {
  return [
    `${prefix}…`,
    asWords(level),
    tools && formatCount(tools.length, 'tool'),
    scope && `Scope ${scope}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

interface KeyCalls {
  list: () => Promise<ApiKey[]>;
  revoke: (keyId: string) => Promise<unknown>;
}

function callsFor(reach: Reach | 'operator'): KeyCalls {
  if (reach === 'operator') {
    return {
      list: () => api.listOperatorKeys(),
      revoke: (keyId) => api.revokeOperatorKey({ keyId }),
    };
  }
  if ('org' in reach) {
    return {
      list: () => api.listAccountKeys(reach),
      revoke: (keyId) => api.revokeAccountKey({ ...reach, keyId }),
    };
  }
  return {
    list: () => api.listContainerKeys(reach),
    revoke: (keyId) => api.revokeContainerKey({ ...reach, keyId }),
  };
}

export function KeyTable({ reach }: { reach: Reach | 'operator' }): ReactNode {
  const { list, revoke } = callsFor(reach);
  const query = useQuery({ queryKey: ['keys', reach], queryFn: list });
  return (
    <Loaded query={query}>
      {(keys) => (
        <DataTable
          rows={keys}
          rowKey={({ id }) => id}
          columns={[
            {
              title: 'Key',
              cell: (key) => <Captioned caption={describe(key)}>{key.name}</Captioned>,
            },
            {
              title: 'Last used',
              isDetail: true,
              cell: ({ lastUsedAt }) => <Time at={lastUsedAt} />,
            },
            {
              title: 'Expires',
              isDetail: true,
              cell: ({ expiresAt }) => <Time at={expiresAt} />,
            },
            { title: 'Status', cell: (key) => <StatusBadge status={statusOf(key)} /> },
          ]}
          actions={(key) =>
            !key.revokedAt && (
              <DialogButton
                {...IN_ROW}
                label="Revoke"
                title="Revoke this key?"
                isDestructive
                lead={`Whatever uses “${key.name}”, or a key that was made with it, is refused from its next request on.`}
                action={() => revoke(key.id)}
              />
            )
          }
          empty={
            <Empty icon={KeyRound} title="No keys yet">
              Make one for each integration, so that you can revoke it alone.
            </Empty>
          }
        />
      )}
    </Loaded>
  );
}
