import { Alert, Checkbox, Group, Stack } from '@mantine/core';
import { Webhook as WebhookIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Webhook } from 'stowage/contract';
import { api } from '../../../api/client';
import { useApi } from '../../../api/queries';
import { ActionButton, DialogButton, IN_ROW } from '../../../components/actions';
import { Snippet } from '../../../components/copy';
import { Loaded } from '../../../components/feedback';
import { Note } from '../../../components/note';
import { Empty, Page, Panel, Section } from '../../../components/page';
import { StatusBadge } from '../../../components/status-badge';
import { useContainer } from '../../../shell/container-context';
import { pollInterval } from '../status';
import { Deliveries } from './deliveries';
import { settingsOf, WebhookFields } from './fields';

const WHY_DISABLED = {
  admin: 'An admin disabled it.',
  gone: 'Its receiver answered 410 Gone.',
  failures: 'Its receiver accepted nothing for a day.',
};

function showSecret({ secret }: { secret: string }): ReactNode {
  return (
    <Stack>
      <Alert>Copy the secret now. It is not shown again.</Alert>
      <Snippet label="Signing secret" text={secret} />
      <Note>Your receiver verifies each request with it, using a Standard Webhooks library.</Note>
    </Stack>
  );
}

function Actions({ webhook }: { webhook: Webhook }): ReactNode {
  const key = { containerId: useContainer().containerId, webhookId: webhook.id };
  const isDisabled = webhook.status === 'disabled';
  return (
    <Group gap={6}>
      <ActionButton {...IN_ROW} label="Send a test" action={() => api.testWebhook(key)} />
      <DialogButton
        {...IN_ROW}
        label="Edit"
        title="Edit this webhook"
        submitLabel="Save"
        action={(fields) => api.updateWebhook({ ...key, ...settingsOf(fields) })}
      >
        <WebhookFields webhook={webhook} />
      </DialogButton>
      <ActionButton
        {...IN_ROW}
        label={isDisabled ? 'Enable' : 'Disable'}
        action={() => api.updateWebhook({ ...key, enabled: isDisabled })}
      />
      <DialogButton
        {...IN_ROW}
        label="Rotate secret"
        title="Give this webhook a new secret?"
        lead="The old one also signs for 24 hours, so your receiver can change over."
        action={({ atOnce }) => api.rotateWebhookSecret({ ...key, overlapHours: atOnce ? 0 : 24 })}
        showResult={showSecret}
      >
        <Checkbox name="atOnce" label="Stop using the old one at once" />
      </DialogButton>
      <DialogButton
        {...IN_ROW}
        label="Delete"
        title="Delete this webhook?"
        isDestructive
        lead={`${webhook.host} gets no more events, not even those that are waiting.`}
        action={() => api.deleteWebhook(key)}
      />
    </Group>
  );
}

function WebhookSection({ webhook }: { webhook: Webhook }): ReactNode {
  const { containerId } = useContainer();
  const { url, host, description, events, workflowTypes, status, disabledBy } = webhook;
  return (
    <Section
      title={description ?? host}
      lead={
        <span className="free-text">
          {url ??
            "Its URL and secret were lost with the server's key. Edit it, and rotate its secret."}
          <br />
          {events.join(', ')}
          {workflowTypes && ` · only ${workflowTypes.join(', ')}`}
        </span>
      }
      actions={<StatusBadge status={status} />}
    >
      {disabledBy && (
        <Alert color="yellow">
          {WHY_DISABLED[disabledBy]} Once it is enabled, it gets what it missed in the last 7 days.
        </Alert>
      )}
      <Actions webhook={webhook} />
      <Deliveries containerId={containerId} webhookId={webhook.id} />
    </Section>
  );
}

function Webhooks(): ReactNode {
  const { containerId } = useContainer();
  const query = useApi('listWebhooks', { containerId }, { refetchInterval: pollInterval(false) });
  return (
    <Loaded query={query}>
      {(webhooks) =>
        webhooks.length > 0 ? (
          webhooks.map((webhook) => <WebhookSection key={webhook.id} webhook={webhook} />)
        ) : (
          <Panel>
            <Empty icon={WebhookIcon} title="No webhooks yet">
              Add one to learn when files are searchable, without polling.
            </Empty>
          </Panel>
        )
      }
    </Loaded>
  );
}

export function WebhooksPage(): ReactNode {
  const { containerId, whyNot } = useContainer();
  return (
    <Page
      title="Webhooks"
      lead="Tell your own server when a workflow ends or a source has synced. Events carry ids, never content."
      actions={
        <DialogButton
          label="New webhook"
          submitLabel="Create webhook"
          whyNot={whyNot.install}
          action={(fields) => api.createWebhook({ containerId, ...settingsOf(fields) })}
          showResult={showSecret}
        >
          <WebhookFields />
        </DialogButton>
      }
    >
      {whyNot.install ? <Note>{whyNot.install}</Note> : <Webhooks />}
    </Page>
  );
}
