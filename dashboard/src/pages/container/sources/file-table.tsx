import { ActionIcon, Progress, Text } from '@mantine/core';
import { Download, Files } from 'lucide-react';
import type { ReactNode } from 'react';
import { pathOf } from 'stowage/client';
import type { FileSummary } from 'stowage/contract';
import { api } from '../../../api/client';
import { pageOf, usePages } from '../../../api/queries';
import { DialogButton, IN_ROW } from '../../../components/actions';
import { Captioned, DataTable, Paged } from '../../../components/data-table';
import { ParamForm, useParam } from '../../../components/filters';
import { Empty } from '../../../components/page';
import { StatusBadge } from '../../../components/status-badge';
import { TextLink } from '../../../components/text-link';
import { Time } from '../../../components/time';
import { formatCount, formatSize } from '../../../format';
import { useContainer } from '../../../shell/container-context';
import { EntryLink } from '../entries/entry-parts';
import { pollInterval } from '../status';
import { CancelButton, RetryButton } from '../workflows/job-actions';
import { ReprocessFileButton } from './reprocess-buttons';

const PAGE_SIZE = 50;

const isUnderWay = ({ processingStatus: status }: FileSummary): boolean =>
  status === 'pending' || status === 'processing';

function FileCell({ file }: { file: FileSummary }): ReactNode {
  const { name, size, chunkCount, entryId, progress, error, warnings, processingStatus } = file;
  const contents =
    processingStatus === 'skipped'
      ? 'Kept for download only'
      : chunkCount !== null && formatCount(chunkCount, 'chunk');
  return (
    <>
      <Captioned
        caption={[
          formatSize(size),
          file.replaces && 'New version',
          contents,
          file.scope && `Scope ${file.scope}`,
        ]
          .filter(Boolean)
          .join(' · ')}
      >
        <EntryLink id={entryId}>{file.path ?? name}</EntryLink>
      </Captioned>
      {progress && (
        <Progress
          value={(100 * progress.done) / (progress.total || 1)}
          aria-label={`Progress of ${name}`}
          size="xs"
          mt={6}
          maw={320}
        />
      )}
      {progress && (
        <Text size="xs" mt={2}>
          {progress.message}
        </Text>
      )}
      {error && (
        <Text size="xs" c="var(--mantine-color-error)" mt={2}>
          {error}
        </Text>
      )}
      {warnings?.map((warning) => (
        <Text key={warning} size="xs" mt={2}>
          Warning: {warning}
        </Text>
      ))}
    </>
  );
}

function FileActions({ file }: { file: FileSummary }): ReactNode {
  const { containerId, whyNot } = useContainer();
  const { id, name, workflowId, processingStatus } = file;
  if (isUnderWay(file)) return <CancelButton {...IN_ROW} workflowId={workflowId!} />;
  return (
    <>
      {processingStatus === 'failed' && workflowId && (
        <RetryButton {...IN_ROW} workflowId={workflowId} />
      )}
      <ReprocessFileButton file={file} />
      <ActionIcon
        component="a"
        href={pathOf('downloadFile', { containerId, fileId: id })}
        download
        variant="default"
        size={26}
        aria-label={`Download ${name}`}
      >
        <Download size={14} />
      </ActionIcon>
      <DialogButton
        {...IN_ROW}
        label="Delete"
        title="Delete this file?"
        isDestructive
        whyNot={whyNot.edit}
        lead={`“${name}” and every entry made from it are deleted for good.`}
        action={() => api.deleteFile({ containerId, fileId: id })}
      />
    </>
  );
}

export function FileTable(): ReactNode {
  const { containerId, path } = useContainer();
  const pathPrefix = useParam('pathPrefix')[0] || undefined;
  const pages = usePages(
    ['listFiles', containerId, pathPrefix],
    async (cursor) =>
      pageOf(await api.listFiles({ containerId, pathPrefix, cursor, limit: PAGE_SIZE }), PAGE_SIZE),
    (files) => pollInterval(files.some(isUnderWay)),
  );
  function status({ processingStatus, workflowId }: FileSummary): ReactNode {
    const badge = <StatusBadge status={processingStatus} />;
    return workflowId ? <TextLink to={`${path}/workflows/${workflowId}`}>{badge}</TextLink> : badge;
  }
  return (
    <>
      {(pathPrefix !== undefined || pages.data?.some((file) => file.path)) && (
        <ParamForm name="pathPrefix" label="Path starts with" submitLabel="Filter" />
      )}
      <Paged pages={pages}>
        {(files) => (
          <DataTable
            rows={files}
            rowKey={({ id }) => id}
            columns={[
              { title: 'File', cell: (file) => <FileCell file={file} /> },
              {
                title: 'Uploaded',
                isDetail: true,
                cell: ({ uploadedAt }) => <Time at={uploadedAt} />,
              },
              { title: 'Status', cell: status },
            ]}
            actions={(file) => <FileActions file={file} />}
            empty={
              <Empty icon={Files} title={pathPrefix ? 'No path starts with that' : 'No files yet'}>
                Documents become searchable passages, and tables become objects for SQL.
              </Empty>
            }
          />
        )}
      </Paged>
    </>
  );
}
