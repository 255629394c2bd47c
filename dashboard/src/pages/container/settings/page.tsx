import { Group, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { Organization } from 'stowage/contract';
import { api, type InputOf } from '../../../api/client';
import { useApi } from '../../../api/queries';
import { DialogButton } from '../../../components/actions';
import { DescriptionField, NameField, OrganizationField } from '../../../components/fields';
import { Note } from '../../../components/note';
import { Page, Section } from '../../../components/page';
import { SaveForm } from '../../../components/save-form';
import { isManager, useContainer } from '../../../shell/container-context';
import { DeleteButton, PauseButton, useOpenContainer } from '../../containers/actions';
import { Exports } from './exports';
import { Language } from './language';
import { Analysis, PublicAccess, Results } from './switches';

function Row({
  title,
  lead,
  children,
}: {
  title: string;
  lead: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Group justify="space-between" gap="sm">
      <Stack gap={0} flex="1 1 260px">
        <Text size="sm" fw={500}>
          {title}
        </Text>
        <Note>{lead}</Note>
      </Stack>
      {children}
    </Group>
  );
}

function Operations(): ReactNode {
  const { container, containerId, whyNot } = useContainer();
  const { data: organizations = [] } = useApi('listOrganizations', {});
  const isTarget = ({ id, role }: Organization): boolean =>
    id !== container.organizationId && isManager(role);
  const noTarget = organizations.some(isTarget)
    ? undefined
    : 'You own or administer no other organization.';
  return (
    <>
      <Row
        title="Pause"
        lead="Refuse agents' calls and hold background work. You can still read it here."
      >
        <PauseButton container={container} />
      </Row>
      <Row
        title="Copy"
        lead="A private copy with the same entries, files and settings, but no keys or sharing."
      >
        <DialogButton
          label="Copy"
          variant="default"
          title="Copy this container"
          submitLabel="Make a copy"
          whyNot={whyNot.administer ?? whyNot.export}
          action={(fields) => api.copyContainer({ ...fields, containerId })}
          onDone={useOpenContainer()}
        >
          <NameField defaultValue={`${container.name} (copy)`} />
          <OrganizationField value={container.organizationId} />
        </DialogButton>
      </Row>
      <Row title="Move" lead="Hand it to another organization. Its id and content stay the same.">
        <DialogButton
          label="Move"
          variant="default"
          title="Move this container"
          whyNot={whyNot.manage ?? noTarget}
          lead="Its keys, sign-ins, webhooks and sharing end, and you become its creator."
          action={(fields: InputOf<'moveContainer'>) =>
            api.moveContainer({ ...fields, containerId })
          }
        >
          <OrganizationField only={isTarget} />
        </DialogButton>
      </Row>
      <Row title="Move to the trash" lead="It can be restored for 14 days, and is then destroyed.">
        <DialogButton
          label="Trash"
          variant="default"
          title="Move this container to the trash?"
          submitLabel="Move to the trash"
          isDestructive
          whyNot={whyNot.share}
          lead="Agents lose it at once. Restoring it brings back its keys and sharing."
          action={() => api.trashContainer({ containerId })}
        />
      </Row>
    </>
  );
}

export function SettingsPage(): ReactNode {
  const { container, containerId, whyNot } = useContainer();
  const navigate = useNavigate();
  const isInUse = !container.trashedAt;
  return (
    <Page title="Settings">
      {isInUse && (
        <>
          <Section title="General" whyNot={whyNot.administer ?? whyNot.share}>
            <SaveForm
              save={({ name, description }) =>
                api.updateContainer({ containerId, name, description: description || null })
              }
            >
              <NameField defaultValue={container.name} />
              <DescriptionField value={container.description} />
            </SaveForm>
          </Section>
          <PublicAccess />
          <Results />
          <Language />
          <Analysis />
        </>
      )}
      <Exports />
      <Section title="Lifecycle">
        <div className="rows">
          {isInUse && <Operations />}
          <Row title="Delete for good" lead="Destroy it now, with all that it holds.">
            <DeleteButton
              container={container}
              c="var(--mantine-color-error)"
              onDone={() => navigate('/containers')}
            />
          </Row>
        </div>
      </Section>
    </Page>
  );
}
