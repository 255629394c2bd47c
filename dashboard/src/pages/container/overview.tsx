import { Alert, Button } from '@mantine/core';
import { CircleAlert } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { Status } from 'stowage/contract';
import { Connect } from '../../components/connect';
import { Loaded } from '../../components/feedback';
import { NewKeyButton } from '../../components/keys';
import { Page, Section } from '../../components/page';
import { Facts, Stats } from '../../components/stats';
import { StatusBadge } from '../../components/status-badge';
import { TextLink } from '../../components/text-link';
import { Time } from '../../components/time';
import { asWords, formatCount, formatNumber, formatSize } from '../../format';
import { useContainer } from '../../shell/container-context';
import { stateOf } from '../containers/container-table';
import { useStatus } from './status';

function Health({ status }: { status: Status }): ReactNode {
  const { path } = useContainer();
  const { counts, indexing, analysis, files, storage } = status;
  const cause = indexing.lastError ?? analysis.lastError;
  return (
    <>
      {cause && (
        <Alert color="red" icon={<CircleAlert size={18} />}>
          {indexing.failed > 0
            ? `${formatCount(indexing.failed, 'change')} failed`
            : 'Work is held up'}
          : {cause}{' '}
          <TextLink
            to={`${path}/workflows${indexing.failed > 0 ? '?status=failed' : ''}`}
            c="inherit"
            underline="always"
          >
            See the workflows
          </TextLink>
        </Alert>
      )}
      <Stats
        items={[
          {
            label: 'Entries',
            value: formatNumber(status.entries),
            note: `${formatSize(storage.usedBytes)} of ${formatSize(storage.limitBytes)} used`,
          },
          {
            label: 'Files',
            value: formatNumber(files.total),
            note: `${formatNumber(files.completed)} ready`,
          },
          {
            label: 'Awaiting indexing',
            value: formatNumber(indexing.pending),
            note: indexing.pending > 0 ? 'Search is catching up' : 'Search is up to date',
          },
          {
            label: 'Awaiting analysis',
            value: formatNumber(counts.entries.pending),
            note: analysis.inProgress ? 'A pass is running' : `${asWords(analysis.cadence)} passes`,
          },
        ]}
      />
    </>
  );
}

export function OverviewPage(): ReactNode {
  const { container, containerId } = useContainer();
  const [secret, setSecret] = useState<string>();
  return (
    <Page
      title={container.name}
      lead={container.description}
      actions={
        <Button component={Link} to="sources" variant="default">
          Add files
        </Button>
      }
    >
      <Loaded query={useStatus()}>{(status) => <Health status={status} />}</Loaded>
      <Section
        title="Connect"
        lead="Give an agent this container's tools. Make a key and it is filled in below."
        actions={
          <NewKeyButton
            reach={{ containerId }}
            highest={container.access.permission}
            onMade={setSecret}
          />
        }
      >
        {secret && (
          <Alert>Your new key is in the text below. Copy it now: it is not shown again.</Alert>
        )}
        <Connect container={container} secret={secret} />
      </Section>
      <Section title="Details">
        <Facts
          items={{
            State: <StatusBadge status={stateOf(container)} />,
            'Your level': asWords(container.access.permission),
            'Your tools': container.access.tools?.join(', '),
            Created: <Time at={container.createdAt} />,
            Id: container.id,
            'REST URL': container.restUrl,
          }}
        />
      </Section>
    </Page>
  );
}
