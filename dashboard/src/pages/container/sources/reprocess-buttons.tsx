import { Text } from '@mantine/core';
import { useState, type ReactNode } from 'react';
import type { FileSummary, ReprocessedFile } from 'stowage/contract';
import { api } from '../../../api/client';
import { DialogButton, IN_ROW } from '../../../components/actions';
import { formatCount } from '../../../format';
import { useContainer } from '../../../shell/container-context';
import { NotationFields, type Notation } from './notation-fields';

const MAX_SHOWN_REFUSALS = 10;

export function ReprocessFileButton({ file }: { file: FileSummary }): ReactNode {
  const { containerId, whyNot } = useContainer();
  const [notation, setNotation] = useState<Notation>({});
  async function reprocess(): Promise<void> {
    const { files } = await api.reprocessFiles({ containerId, fileIds: [file.id], ...notation });
    if (files[0]?.error) throw new Error(files[0].error);
  }
  return (
    <DialogButton
      {...IN_ROW}
      label="Read again"
      title={`Read “${file.name}” again?`}
      whyNot={whyNot.edit}
      lead="Its entries stay searchable until the new ones replace them. A table option that you leave alone stays as it was."
      action={reprocess}
    >
      <NotationFields value={notation} onChange={setNotation} />
    </DialogButton>
  );
}

function Outcome({ files }: { files: ReprocessedFile[] }): ReactNode {
  const refused = files.filter(({ result }) => result === 'refused');
  const started = files.filter(({ result }) => result === 'started').length;
  return (
    <>
      <Text size="sm">
        {started > 0 ? `Reading ${formatCount(started, 'file')} again.` : 'No file is read again.'}
        {refused.length > 0 && ` Refused: ${formatCount(refused.length, 'file')}.`}
      </Text>
      {refused.slice(0, MAX_SHOWN_REFUSALS).map(({ id, name, error }) => (
        <Text key={id} size="xs" mt={4}>
          {name}: {error}
        </Text>
      ))}
    </>
  );
}

export function ReprocessOutdatedButton(): ReactNode {
  const { containerId, whyNot } = useContainer();
  async function reprocess(cursor?: string): Promise<ReprocessedFile[]> {
    const { files, nextCursor } = await api.reprocessFiles({ containerId, cursor });
    return nextCursor === null ? files : [...files, ...(await reprocess(nextCursor))];
  }
  return (
    <DialogButton
      variant="default"
      label="Read outdated files again"
      whyNot={whyNot.edit}
      lead="These are the files that failed, and those that an earlier version, or other OCR or speech settings, read or skipped. They stay searchable meanwhile."
      action={() => reprocess()}
      showResult={(files) => <Outcome files={files} />}
    />
  );
}
