import { Radio, Stack, type ButtonProps } from '@mantine/core';
import type { ReactNode } from 'react';
import { useNavigate } from 'react-router';
import type { Source } from 'stowage/contract';
import { api } from '../../../../api/client';
import { ActionButton, DialogButton } from '../../../../components/actions';
import { formatCount } from '../../../../format';
import { useContainer } from '../../../../shell/container-context';

type Props = Omit<ButtonProps, 'children'> & { source: Source };

/** Run and pause, or whatever lets the source run again. */
export function RunButtons({ source, ...look }: Props): ReactNode {
  const { containerId, whyNot } = useContainer();
  const named = { containerId, sourceId: source.id };
  const lacking = source.needs.find(({ what }) => what !== 'prefix');
  const whyNotRun = whyNot.edit ?? (lacking && `${lacking.message}.`);
  if (source.needs.some(({ what }) => what === 'prefix')) {
    return (
      <DialogButton
        {...look}
        label="Take over"
        title="Take its prefix back?"
        lead={`Whatever syncs “${source.prefix}” now is stopped, and its files there pass to this source.`}
        whyNot={whyNotRun}
        action={() => api.resumeSource({ ...named, takeOver: true })}
      />
    );
  }
  if (source.status === 'paused') {
    return (
      <ActionButton
        {...look}
        label="Resume"
        whyNot={whyNotRun}
        action={() => api.resumeSource(named)}
      />
    );
  }
  return (
    <>
      <ActionButton
        {...look}
        label="Run"
        whyNot={source.status === 'running' ? 'It is running.' : whyNotRun}
        action={() => api.runSource(named)}
      />
      <ActionButton {...look} label="Pause" action={() => api.pauseSource(named)} />
    </>
  );
}

export function ApproveButton({ source }: { source: Source }): ReactNode {
  const { containerId, whyNot } = useContainer();
  const { workflowId, count } = source.heldRemovals!;
  return (
    <DialogButton
      label="Approve"
      title={`Remove ${formatCount(count, 'file')}?`}
      submitLabel="Remove them"
      isDestructive
      variant="default"
      size="compact-sm"
      whyNot={whyNot.edit}
      lead="The source is listed once more. Those that it still lacks are deleted with their entries."
      action={() => api.approveSourceRemovals({ containerId, sourceId: source.id, workflowId })}
    />
  );
}

export function RemoveButton({ source, ...look }: Props): ReactNode {
  const { containerId, path } = useContainer();
  const navigate = useNavigate();
  const count = formatCount(source.fileCount, 'file');
  return (
    <DialogButton
      {...look}
      label="Remove"
      title="Remove this source?"
      isDestructive
      lead={`${source.location} is no longer read. Its credentials and history are deleted.`}
      action={({ files }: { files: 'keep' | 'delete' }) =>
        api.deleteSource({ containerId, sourceId: source.id, files })
      }
      onDone={() => navigate(`${path}/sources`)}
    >
      <Radio.Group name="files" label={`Its ${count}`} defaultValue="keep">
        <Stack gap="xs" mt="xs">
          <Radio value="keep" label="Keep them, as ordinary uploads" />
          <Radio value="delete" label="Delete them, with their entries" />
        </Stack>
      </Radio.Group>
    </DialogButton>
  );
}
