import type { ReactNode } from 'react';
import type { WebhookDelivery } from 'stowage/contract';
import { api } from '../../../api/client';
import { usePages } from '../../../api/queries';
import { Captioned, DataTable, Paged } from '../../../components/data-table';
import { Note } from '../../../components/note';
import { StatusBadge } from '../../../components/status-badge';
import { Time } from '../../../components/time';
import { formatDuration } from '../../../format';
import { pollInterval } from '../status';

const PAGE_SIZE = 5;

function describeAnswer({ error, httpStatus, durationMs }: WebhookDelivery): string {
  if (error) return error;
  return httpStatus
    ? `Answered ${httpStatus} in ${formatDuration(durationMs ?? 0)}`
    : 'Not sent yet';
}

export function Deliveries(webhook: { containerId: string; webhookId: string }): ReactNode {
  const pages = usePages(
    ['listWebhookDeliveries', webhook],
    async (cursor) => {
      const page = await api.listWebhookDeliveries({ ...webhook, cursor, limit: PAGE_SIZE });
      return { items: page.deliveries, next: page.nextCursor };
    },
    (deliveries) => pollInterval(deliveries.some(({ attempts }) => attempts === 0)),
  );
  return (
    <Paged pages={pages}>
      {(deliveries) => (
        <DataTable
          rows={deliveries}
          rowKey={({ id }) => id}
          columns={[
            {
              title: 'Recent deliveries',
              cell: (each) => (
                <Captioned caption={describeAnswer(each)}>{each.eventType}</Captioned>
              ),
            },
            { title: 'Attempts', isDetail: true, isNumber: true, cell: ({ attempts }) => attempts },
            { title: 'Queued', isDetail: true, cell: ({ createdAt }) => <Time at={createdAt} /> },
            { title: 'Status', cell: ({ status }) => <StatusBadge status={status} /> },
          ]}
          empty={<Note>Nothing was sent in the last 7 days.</Note>}
        />
      )}
    </Paged>
  );
}
