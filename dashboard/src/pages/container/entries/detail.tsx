import { Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useNavigate, useParams } from 'react-router';
import type { Entry } from 'stowage/contract';
import { api } from '../../../api/client';
import { ONCE, useApi, usePages } from '../../../api/queries';
import { DialogButton } from '../../../components/actions';
import { Paged } from '../../../components/data-table';
import { Loaded } from '../../../components/feedback';
import { Note } from '../../../components/note';
import { Page, Panel, Section } from '../../../components/page';
import { Facts } from '../../../components/stats';
import { Time } from '../../../components/time';
import { asWords } from '../../../format';
import { useContainer } from '../../../shell/container-context';
import { Neighbourhood } from '../graph/neighbourhood';
import { EntryPreview, placeOf, Tags } from './entry-parts';

const CHUNKS_PER_PAGE = 24;
const TITLES: Partial<Record<string, string>> = {
  _composite: 'Document',
  _entity: 'Entity',
  _instance: 'Duplicate group',
  _schema: 'Field profile',
};

function Chunks({ parentId }: { parentId: string }): ReactNode {
  const { containerId } = useContainer();
  const pages = usePages(['navigate', 'chunks', parentId], async (cursor) => {
    const [entryId = parentId, after = -1] = cursor?.split(' ') ?? [];
    // A chunk gives as many before it as after it; their parent gives twice the range.
    const range = cursor ? CHUNKS_PER_PAGE : CHUNKS_PER_PAGE / 2;
    const request = { containerId, entryId, range, mode: 'siblings' } as const;
    const { siblings = [], siblingsTruncated } = await api.navigate(request);
    const items = siblings.filter(
      ({ properties }) => Number(properties.chunkIndex) > Number(after),
    );
    const last = siblingsTruncated ? items.at(-1) : items[CHUNKS_PER_PAGE - 1];
    return { items, next: last && `${last.id} ${Number(last.properties.chunkIndex)}` };
  });
  return (
    <Section title="Chunks" lead="The pieces that search finds, in order.">
      <Paged pages={pages}>
        {(chunks) => (
          <div className="rows">
            {chunks.map((chunk) => (
              <EntryPreview key={chunk.id} entry={chunk} place={placeOf(chunk.properties)} />
            ))}
            {chunks.length === 0 && <Note>Nothing has been read from it.</Note>}
          </div>
        )}
      </Paged>
    </Section>
  );
}

function asFacts(values: object, nameOf = (name: string): string => name): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      nameOf(name),
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  );
}

function Details({ entry }: { entry: Entry }): ReactNode {
  const {
    _fields: fields,
    _object: object,
    _type,
    _compositeType,
    ...properties
  } = entry.properties;
  return (
    <>
      <Panel>
        <Text className="free-text" fw={_type ? 600 : undefined}>
          {entry.content}
        </Text>
        <Facts
          items={{
            Scope: entry.scope,
            Source: entry.source,
            Time: <Time at={entry.createdAt} />,
            Tags: entry.tags.length > 0 && (
              <Group gap={6}>
                <Tags tags={entry.tags} />
              </Group>
            ),
            Id: entry.id,
          }}
        />
      </Panel>
      {typeof object === 'string' && !_type && (
        <Section title={`Record of ${object}`}>
          <Facts items={asFacts(fields ?? {})} />
        </Section>
      )}
      {Object.keys(properties).length > 0 && (
        <Section title="Properties">
          <Facts items={asFacts(properties, _type ? asWords : undefined)} />
        </Section>
      )}
    </>
  );
}

function DeleteButton({ entry }: { entry: Entry }): ReactNode {
  const { containerId, path, whyNot } = useContainer();
  const navigate = useNavigate();
  const { _type, _compositeType } = entry.properties;
  if (_type && _compositeType !== 'write') return null;
  return (
    <DialogButton
      label="Delete"
      variant="default"
      title="Delete this entry?"
      isDestructive
      whyNot={whyNot.edit}
      lead="It is deleted for good, with its links."
      action={() => api.deleteEntry({ containerId, entryId: entry.id })}
      onDone={() => navigate(`${path}/entries`)}
    />
  );
}

export function EntryPage(): ReactNode {
  const { containerId } = useContainer();
  const query = useApi('navigate', { containerId, entryId: useParams().entryId! }, ONCE);
  const entry = query.data?.entry;
  const type = entry?.properties._type as string | undefined;
  return (
    <Page title={TITLES[type ?? ''] ?? 'Entry'} actions={entry && <DeleteButton entry={entry} />}>
      <Loaded query={query}>
        {(found) => (
          <>
            <Details entry={found.entry!} />
            {type === '_composite' ? (
              <Chunks parentId={found.entry!.id} />
            ) : (
              <Section title="Neighbourhood">
                <Neighbourhood {...found} />
              </Section>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
