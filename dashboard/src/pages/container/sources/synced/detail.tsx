import { Alert, Group, Text } from '@mantine/core';
import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { useParams, useSearchParams } from 'react-router';
import type { Source, SourceRun } from 'stowage/contract';
import { useApi } from '../../../../api/queries';
import { Captioned, DataTable } from '../../../../components/data-table';
import { Loaded } from '../../../../components/feedback';
import { Empty, Page, Section } from '../../../../components/page';
import { StatusBadge } from '../../../../components/status-badge';
import { TextLink } from '../../../../components/text-link';
import { Time } from '../../../../components/time';
import { formatCount } from '../../../../format';
import { useContainer } from '../../../../shell/container-context';
import { pollInterval } from '../../status';
import { durationOf } from '../../workflows/job-parts';
import { describeCounts } from './kinds';
import { ApproveButton, RemoveButton, RunButtons } from './source-actions';
import { EditSourceButton } from './source-form';
import { describeSource } from './source-table';

const TRIGGERS = { schedule: 'On schedule', request: 'On request', approval: 'After approval' };

function Notices({ source }: { source: Source }): ReactNode {
  const { needs, heldRemovals: held } = source;
  return (
    <>
      {needs.map(({ what, message }) => (
        <Alert key={what} color="yellow">
          This source cannot run. {message}.
        </Alert>
      ))}
      {held && (
        <Alert color="yellow">
          <Group justify="space-between" gap="xs">
            <Text inherit>
              <TextLink to={`?run=${held.workflowId}`}>{formatCount(held.count, 'file')}</TextLink>{' '}
              left the source. That is more than half, so nothing was removed.
            </Text>
            <ApproveButton source={source} />
          </Group>
        </Alert>
      )}
    </>
  );
}

function RunChanges({ sourceId, workflowId }: { sourceId: string; workflowId: string }): ReactNode {
  const { containerId, path } = useContainer();
  const query = useApi(
    'getSourceRun',
    { containerId, sourceId, workflowId },
    { refetchInterval: ({ state }) => state.data?.status === 'running' && pollInterval(true) },
  );
  return (
    <Loaded query={query}>
      {(run) => (
        <Section
          title="Changes"
          lead={
            <>
              The run that started <Time at={run.startedAt} />: {describeCounts(run).toLowerCase()}.{' '}
              <TextLink to={`${path}/workflows/${workflowId}`} underline="always">
                See its workflow
              </TextLink>
            </>
          }
        >
          {run.error && (
            <Alert color={run.status === 'failed' ? 'red' : 'yellow'}>{run.error}</Alert>
          )}
          <DataTable
            rows={run.changes}
            rowKey={(change) => change.path}
            columns={[
              {
                title: 'File',
                cell: ({ path: file, from, reason }) => (
                  <Captioned caption={from ? `Was ${from}` : reason}>{file}</Captioned>
                ),
              },
              { title: 'Result', cell: ({ action }) => <StatusBadge status={action} /> },
            ]}
          />
        </Section>
      )}
    </Loaded>
  );
}

function RunTable({ runs }: { runs: SourceRun[] }): ReactNode {
  return (
    <DataTable
      rows={runs}
      rowKey={({ workflowId }) => workflowId}
      columns={[
        {
          title: 'Run',
          cell: (run) => (
            <Captioned caption={run.error ?? TRIGGERS[run.trigger]}>
              <TextLink to={`?run=${run.workflowId}`}>{describeCounts(run)}</TextLink>
            </Captioned>
          ),
        },
        { title: 'Took', isDetail: true, isNumber: true, cell: durationOf },
        { title: 'Started', cell: ({ startedAt }) => <Time at={startedAt} /> },
        { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
      ]}
      empty={<Empty icon={History} title="It has not run yet" />}
    />
  );
}

export function SourcePage(): ReactNode {
  const { containerId } = useContainer();
  const named = { containerId, sourceId: useParams().sourceId! };
  const chosen = useSearchParams()[0].get('run');
  const query = useApi('getSource', named, {
    refetchInterval: ({ state }) => pollInterval(state.data?.status === 'running'),
  });
  const runs = useApi('listSourceRuns', named, {
    refetchInterval: ({ state }) => pollInterval(state.data?.[0]?.status === 'running'),
  });
  return (
    <Loaded query={query}>
      {(source) => {
        const workflowId = chosen ?? source.lastRun?.workflowId;
        return (
          <Page
            title={source.prefix.slice(0, -1) || 'Source'}
            lead={
              <span style={{ overflowWrap: 'anywhere' }}>
                {source.location}
                <br />
                {describeSource(source)}
                {source.status === 'paused' && ' · Paused'}
              </span>
            }
            actions={
              <>
                <RunButtons variant="default" source={source} />
                <EditSourceButton source={source} />
                <RemoveButton variant="default" source={source} />
              </>
            }
          >
            <Notices source={source} />
            {workflowId && <RunChanges sourceId={source.id} workflowId={workflowId} />}
            <Section
              title="Runs"
              lead={
                source.nextRunAt && (
                  <>
                    Next: <Time at={source.nextRunAt} />
                  </>
                )
              }
            >
              <Loaded query={runs}>{(all) => <RunTable runs={all} />}</Loaded>
            </Section>
          </Page>
        );
      }}
    </Loaded>
  );
}
