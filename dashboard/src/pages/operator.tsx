import { Button, Code } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries';
import { useAccount } from '../api/session';
import { DataTable } from '../components/data-table';
import { Loaded, ReadFailure } from '../components/feedback';
import { KeyTable, NewOperatorKeyButton } from '../components/keys';
import { Page, Section } from '../components/page';
import { Facts } from '../components/stats';
import { StatusBadge } from '../components/status-badge';
import { UnconfirmedAccounts } from './account/operator-accounts';

const HEALTH_POLL_MS = 10_000;
const COMPONENTS = {
  records: 'Database',
  index: 'Search index',
  bytes: 'File store',
  scratch: 'Scratch folder',
  workflows: 'Workflows',
};

/** Shown only to an operator. */
export function TemporalLink({ workflowId = '' }: { workflowId?: string }): ReactNode {
  const { data: server } = useApi('getServerDetails', {}, { enabled: useAccount().isOperator });
  return (
    server?.workflowsUrl && (
      <Button
        component="a"
        href={`${server.workflowsUrl}/${workflowId}`}
        target="_blank"
        rel="noreferrer"
        variant="default"
        rightSection={<ExternalLink size={14} />}
      >
        Open in Temporal
      </Button>
    )
  );
}

/** A server that is down or still starting names no components. */
async function readDegraded(): Promise<string[]> {
  const { degraded } = (await fetch('/readyz')
    .then((response) => response.json())
    .catch(() => ({}))) as { degraded?: string[] };
  if (!degraded) throw new Error('The server is down, or still starting.');
  return degraded;
}

function Health(): ReactNode {
  const query = useQuery({
    queryKey: ['/readyz'],
    queryFn: readDegraded,
    refetchInterval: HEALTH_POLL_MS,
  });
  if (query.isError) return <ReadFailure query={query} />;
  return (
    <Loaded query={query}>
      {(degraded) => (
        <Facts
          items={Object.fromEntries(
            Object.entries(COMPONENTS).map(([component, name]) => [
              name,
              <StatusBadge
                key={component}
                status={degraded.includes(component) ? 'down' : 'working'}
              />,
            ]),
          )}
        />
      )}
    </Loaded>
  );
}

export function OperatorPage(): ReactNode {
  const query = useApi('getServerDetails', {});
  return (
    <Page
      title="Server"
      lead={query.data && `Stowage ${query.data.version}`}
      actions={<TemporalLink />}
    >
      <Loaded query={query}>
        {({ settings }) => (
          <>
            <Section title="Health">
              <Health />
            </Section>
            <UnconfirmedAccounts />
            <Section
              title="Operator keys"
              lead="They let the command line manage every account, organization and container from another machine."
              actions={<NewOperatorKeyButton />}
            >
              <KeyTable reach="operator" />
            </Section>
            <Section
              title="Settings"
              lead="Change them in the server's environment, then restart it. Secrets and the paths of URLs are not shown."
            >
              <DataTable
                rows={Object.entries(settings)}
                rowKey={([name]) => name}
                columns={[
                  {
                    title: 'Variable',
                    cell: ([name]) => (
                      <Code bg="transparent" p={0}>
                        {name}
                      </Code>
                    ),
                  },
                  {
                    title: 'Value',
                    cell: ([, value]) => (
                      <Code
                        className="free-text"
                        bg="transparent"
                        p={0}
                        display="block"
                        w={{ base: 130, md: 420 }}
                      >
                        {value}
                      </Code>
                    ),
                  },
                ]}
              />
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}
