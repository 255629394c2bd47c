import { NativeSelect, Tabs } from '@mantine/core';
import { Building2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { Navigate, useNavigate, useParams } from 'react-router';
import type { Organization } from 'stowage/contract';
import { api } from '../../api/client';
import { refresh, useApi } from '../../api/queries';
import { DialogButton } from '../../components/actions';
import { Loaded } from '../../components/feedback';
import { NameField } from '../../components/fields';
import { useParam } from '../../components/filters';
import { KeyTable, NewKeyButton } from '../../components/keys';
import { Empty, Page, Panel, Section } from '../../components/page';
import { General } from './general';
import { Members } from './members';
import { Usage } from './usage';

function Keys({ id }: Organization): ReactNode {
  return (
    <Section
      title="Account keys"
      lead="They reach every container here that their owner can. For one integration, prefer a container's own key."
      actions={<NewKeyButton reach={{ org: id }} />}
    >
      <KeyTable reach={{ org: id }} />
    </Section>
  );
}

const TABS = Object.entries({ Members, Keys, Usage, General });

function Settings(organization: Organization): ReactNode {
  const [tab, setTab] = useParam('tab', 'members');
  return (
    <Tabs value={tab} onChange={(chosen) => setTab(chosen!)} keepMounted={false}>
      <Tabs.List aria-label="Organization settings" mb="lg">
        {TABS.map(([title]) => (
          <Tabs.Tab key={title} value={title.toLowerCase()}>
            {title}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {TABS.map(([title, Content]) => (
        <Tabs.Panel key={title} value={title.toLowerCase()}>
          <Content {...organization} />
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}

export function OrganizationPage(): ReactNode {
  const { org } = useParams();
  const navigate = useNavigate();
  const query = useApi('listOrganizations', {});
  const all = query.data ?? [];
  const current = all.find(({ id, slug }) => org === id || org === slug);
  if (!current && all[0]) return <Navigate to={`/orgs/${all[0].id}`} replace />;
  const open = (id: string): unknown => navigate(`/orgs/${id}`);
  const actions = (
    <>
      {all.length > 1 && (
        <NativeSelect
          aria-label="Organization"
          maw={240}
          data={all.map(({ id, name }) => ({ value: id, label: name }))}
          value={current?.id}
          onChange={(event) => open(event.currentTarget.value)}
        />
      )}
      <DialogButton
        label="New organization"
        variant="default"
        submitLabel="Create organization"
        action={api.createOrganization}
        onDone={({ id }) => refresh('listOrganizations').then(() => open(id))}
      >
        <NameField />
      </DialogButton>
    </>
  );
  return (
    <Page
      title={current?.name ?? 'Organizations'}
      lead="An organization has members, owns containers and holds the credits."
      actions={actions}
    >
      <Loaded query={query}>
        {() =>
          current ? (
            <Settings key={current.id} {...current} />
          ) : (
            <Panel>
              <Empty icon={Building2} title="You are in no organization">
                Make one, or ask a colleague to invite you.
              </Empty>
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
