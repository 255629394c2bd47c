import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Source } from 'stowage/contract';
import { useApi } from '../../../../api/queries';
import { IN_ROW } from '../../../../components/actions';
import { Captioned, DataTable } from '../../../../components/data-table';
import { Loaded } from '../../../../components/feedback';
import { Empty, Section } from '../../../../components/page';
import { StatusBadge } from '../../../../components/status-badge';
import { TextLink } from '../../../../components/text-link';
import { Time } from '../../../../components/time';
import { formatCount } from '../../../../format';
import { useContainer } from '../../../../shell/container-context';
import { pollInterval } from '../../status';
import { describeCounts, describeInterval, KINDS } from './kinds';
import { RemoveButton, RunButtons } from './source-actions';
import { AddSourceButton } from './source-form';

export function describeSource(source: Source): string {
  const { kind, fileCount, prefix, scope, intervalMinutes } = source;
  return [
    KINDS[kind].label,
    `${formatCount(fileCount, 'file')} in ${prefix || '/'}`,
    scope && `Scope ${scope}`,
    describeInterval(intervalMinutes),
  ]
    .filter(Boolean)
    .join(' · ');
}

function SourceTable(): ReactNode {
  const { containerId, path } = useContainer();
  const query = useApi(
    'listSources',
    { containerId },
    {
      refetchInterval: ({ state }) =>
        pollInterval(state.data?.some(({ status }) => status === 'running') ?? false),
    },
  );
  const link = ({ id }: Source, label: ReactNode): ReactNode => (
    <TextLink to={`${path}/sources/${id}`}>{label}</TextLink>
  );
  return (
    <Loaded query={query}>
      {(sources) => (
        <DataTable
          rows={sources}
          rowKey={({ id }) => id}
          columns={[
            {
              title: 'Source',
              cell: (source) => (
                <Captioned caption={describeSource(source)}>
                  {link(source, source.location)}
                </Captioned>
              ),
            },
            {
              title: 'Last run',
              isDetail: true,
              cell: ({ lastRun }) => (
                <Captioned caption={lastRun && describeCounts(lastRun)}>
                  <Time at={lastRun?.startedAt ?? null} />
                </Captioned>
              ),
            },
            {
              title: 'Status',
              cell: (source) => link(source, <StatusBadge status={source.status} />),
            },
          ]}
          actions={(source) => (
            <>
              <RunButtons {...IN_ROW} source={source} />
              <RemoveButton {...IN_ROW} source={source} />
            </>
          )}
          empty={
            <Empty icon={RefreshCw} title="Nothing is synced yet">
              Add a website, a repository, a bucket or a folder.
            </Empty>
          }
        />
      )}
    </Loaded>
  );
}

export function SyncedSources(): ReactNode {
  const { whyNot } = useContainer();
  return (
    <Section
      title="Synced sources"
      lead="The server reads these on a schedule, and keeps their files current."
      actions={<AddSourceButton />}
    >
      {!whyNot.install && <SourceTable />}
    </Section>
  );
}
