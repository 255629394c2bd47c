import { Alert, Button, Group, Text } from '@mantine/core';
import { Waypoints } from 'lucide-react';
import type { ReactNode } from 'react';
import type { EntitySummary } from 'stowage/contract';
import { api } from '../../../api/client';
import { ONCE, uniqueById, useApi, usePages } from '../../../api/queries';
import { ActionButton } from '../../../components/actions';
import { Paged } from '../../../components/data-table';
import { Loaded, Loading } from '../../../components/feedback';
import { useParam } from '../../../components/filters';
import { Empty, Page, Panel, Section } from '../../../components/page';
import { formatCount, formatNumber } from '../../../format';
import { useContainer } from '../../../shell/container-context';
import { EntryLink } from '../entries/entry-parts';
import { useStatus } from '../status';
import { Conflicts } from './conflicts';
import { Neighbourhood } from './neighbourhood';

const ENTITIES_PER_PAGE = 50;

function Around({ entryId }: { entryId: string }): ReactNode {
  const { containerId } = useContainer();
  return (
    <Section
      title="Neighbourhood"
      lead="Choose a neighbour to move on from there."
      actions={
        <EntryLink id={entryId} fz="sm">
          Open this entry
        </EntryLink>
      }
    >
      <Loaded query={useApi('navigate', { containerId, entryId }, ONCE)}>
        {(found) => <Neighbourhood {...found} linkTo={(id) => `?entry=${id}`} />}
      </Loaded>
    </Section>
  );
}

function Explorer({ entities }: { entities: EntitySummary[] }): ReactNode {
  const [entryId, setEntryId] = useParam('entry', entities[0]?.id);
  return (
    <>
      {entryId ? (
        <Around entryId={entryId} />
      ) : (
        <Panel>
          <Empty icon={Waypoints} title="No entities yet">
            Analysis finds the people, organizations, places and products that your entries mention.
          </Empty>
        </Panel>
      )}
      {entities.length > 0 && (
        <Section title="Most mentioned">
          <Group gap={6}>
            {entities.map(({ id, name, entityType, mentions }) => (
              <Button
                key={id}
                size="compact-sm"
                fw={500}
                maw="100%"
                variant={id === entryId ? 'filled' : 'default'}
                aria-pressed={id === entryId}
                title={entityType}
                rightSection={
                  <Text span size="xs">
                    {formatNumber(mentions)}
                  </Text>
                }
                onClick={() => setEntryId(id)}
              >
                {name}
              </Button>
            ))}
          </Group>
        </Section>
      )}
    </>
  );
}

function Graphs(): ReactNode {
  const { containerId } = useContainer();
  const pages = usePages(['explore', containerId, 'entities'], async (cursor) => {
    const page = { limit: ENTITIES_PER_PAGE, offset: Number(cursor ?? 0) };
    const { entities = [], nextOffset } = await api.explore({
      containerId,
      group: 'entities',
      ...page,
    });
    return { items: entities, next: nextOffset && `${nextOffset.entities}` };
  });
  return (
    <>
      <Paged pages={pages}>{(entities) => <Explorer entities={uniqueById(entities)} />}</Paged>
      <Conflicts />
    </>
  );
}

export function GraphPage(): ReactNode {
  const { containerId, whyNot } = useContainer();
  const { data: status, isPending } = useStatus();
  const pending = status?.counts.entries.pending ?? 0;
  const isRunning = status?.analysis.inProgress;
  const whyNoPass = isRunning
    ? 'A pass is running.'
    : pending === 0
      ? 'No entry awaits analysis.'
      : undefined;
  return (
    <Page
      title="Graph"
      lead="How entries connect: through the names in them, and by what they confirm or contradict."
      actions={
        <ActionButton
          label="Analyse now"
          variant="default"
          whyNot={whyNot.edit ?? whyNoPass}
          action={() => api.analyze({ containerId })}
        />
      }
    >
      {pending > 0 && (
        <Alert color={status?.analysis.lastError ? 'red' : undefined}>
          {isRunning ? 'Being analysed' : 'Awaiting analysis'}:{' '}
          {formatCount(pending, 'entry', 'entries')}. {status?.analysis.lastError}
        </Alert>
      )}
      {/* Read again once all is analysed. */}
      {isPending ? <Loading /> : <Graphs key={String(pending === 0)} />}
    </Page>
  );
}
