import { SimpleGrid } from '@mantine/core';
import type { ReactNode } from 'react';
import { Snippet } from '../../../components/copy';
import { NewKeyButton } from '../../../components/keys';
import { Page, Section } from '../../../components/page';
import { useContainer } from '../../../shell/container-context';
import { FileTable } from './file-table';
import { ReprocessOutdatedButton } from './reprocess-buttons';
import { SyncedSources } from './synced/source-table';
import { Uploader } from './uploader';

const INTEGRATIONS = [
  {
    name: 'Webhook',
    lead: 'Have any service post {"content": …} with a key in the x-api-key header.',
  },
  {
    name: 'n8n',
    lead: 'Post to this URL from an HTTP Request node, with a key in the x-api-key header.',
  },
];

export function SourcesPage(): ReactNode {
  const { container, containerId } = useContainer();
  return (
    <Page title="Sources" lead="The files and integrations that feed this container.">
      <Uploader />
      <SyncedSources />
      <Section title="Files" actions={<ReprocessOutdatedButton />}>
        <FileTable />
      </Section>
      <SimpleGrid cols={{ base: 1, md: 2 }} spacing="lg">
        {INTEGRATIONS.map(({ name, lead }) => (
          <Section
            key={name}
            title={name}
            lead={lead}
            actions={
              <NewKeyButton
                reach={{ containerId }}
                highest={container.access.permission}
                name={name}
                variant="default"
              />
            }
          >
            <Snippet label="URL" text={`${container.restUrl}/tools/write`} />
            <Snippet label="Container address" text={container.address} />
          </Section>
        ))}
      </SimpleGrid>
    </Page>
  );
}
