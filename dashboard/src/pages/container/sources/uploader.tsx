import { Alert, Group, Paper, Progress, Stack, Text, TextInput } from '@mantine/core';
import { useMutation, useMutationState } from '@tanstack/react-query';
import { fromEvent } from 'file-selector';
import { Upload } from 'lucide-react';
import pLimit from 'p-limit';
import { useRef, useState, type ChangeEvent, type DragEvent, type ReactNode } from 'react';
import {
  sendBatch,
  toUploadBatches,
  type BatchFields,
  type Upload as Queued,
} from 'stowage/client';
import type { BatchOutcome, JsonObject } from 'stowage/contract';
import { api } from '../../../api/client';
import { queryClient, refresh } from '../../../api/queries';
import { useSession } from '../../../api/session';
import { DialogButton, GuardedButton } from '../../../components/actions';
import { Note } from '../../../components/note';
import { formatCount, formatSize } from '../../../format';
import { useContainer } from '../../../shell/container-context';
import { LabelFields, type Labels } from './label-fields';
import { NotationFields, type Notation } from './notation-fields';

interface Sending {
  batch: (Queued & { name: string })[];
  labels: Labels;
  notation: Notation;
}

const limitUploads = pLimit(2);

/** Such as what lies in a folder's .git, or its .env. */
const isHidden = (path: string): boolean => /(^|\/)\.[^/.]/.test(path);

/** A file inside a folder keeps its path. `place` is `./name` or empty for a file by itself. */
function queued(file: File, place: string): Sending['batch'][number] {
  const route = place.replace(/^\.?\//, '');
  const path = route.includes('/') ? route : undefined;
  return { name: path ?? file.name, path, size: file.size, open: async () => file };
}

function fieldsOf(containerId: string, labels: Labels, notation: Notation): BatchFields {
  const { scope, source, tags, metadata } = labels;
  return {
    containerId,
    ...notation,
    scope: scope || undefined,
    source: source || undefined,
    tags: tags.length > 0 ? tags : undefined,
    // Sent as it was typed: the server parses it, and keeps numbers that a double would round.
    metadata: (metadata || undefined) as JsonObject | undefined,
  };
}

function send(containerId: string, { batch, labels, notation }: Sending): Promise<BatchOutcome[]> {
  return sendBatch(api, fieldsOf(containerId, labels, notation), batch);
}

/** Uploads outlive the page, so their state is read from the mutation cache. */
function Uploads({ mutationKey }: { mutationKey: string[] }): ReactNode {
  const uploads = useMutationState({ filters: { mutationKey } }).flatMap(
    ({ variables, status, data, error }) =>
      (variables as Sending).batch.map(({ name }, at) => {
        const outcome = (data as BatchOutcome[] | undefined)?.[at];
        return { name, status, result: outcome?.result, error: error ?? outcome?.error };
      }),
  );
  const ended = uploads.filter(({ status }) => status !== 'pending').length;
  const refused = uploads.filter(({ error }) => error);
  const changed = uploads.filter(({ result }) => result === 'changed').length;
  const unchanged = uploads.filter(({ result }) => result === 'unchanged').length;
  return (
    <>
      {ended < uploads.length && (
        <Stack gap={4}>
          <Text component="output" size="sm">
            Uploading {ended + 1} of {uploads.length}. Keep this tab open.
          </Text>
          <Progress value={(100 * ended) / uploads.length} aria-label="Files uploaded" size="sm" />
        </Stack>
      )}
      {changed + unchanged > 0 && (
        <Alert>
          Already stored under the same path: {changed} replaced, {unchanged} unchanged.
        </Alert>
      )}
      {refused.length > 0 && (
        <Alert color="red">
          <Text size="sm" fw={500}>
            {formatCount(refused.length, 'file')} could not be uploaded
          </Text>
          {refused.map(({ name, error }, at) => (
            <div key={at}>
              {name}: {error!.message}
            </div>
          ))}
        </Alert>
      )}
    </>
  );
}

export function Uploader(): ReactNode {
  const { containerId, whyNot } = useContainer();
  const largest = formatSize(useSession().data?.largestUpload ?? 0);
  const [isOver, setOver] = useState(false);
  const [leftOut, setLeftOut] = useState(0);
  const [notation, setNotation] = useState<Notation>({});
  const [labels, setLabels] = useState<Labels>({ scope: '', source: '', tags: [], metadata: '' });
  const fileInput = useRef<HTMLInputElement>(null);
  const folderInput = useRef<HTMLInputElement>(null);
  const mutationKey = [containerId, 'upload'];
  const upload = useMutation({
    mutationKey,
    mutationFn: (sending: Sending) => limitUploads(send, containerId, sending),
    // By default a refusal would vanish after five minutes, in the middle of a long upload.
    gcTime: Infinity,
    onSuccess: () => void refresh('listFiles'),
  });

  function begin(files: File[], pathOf: (file: File) => string): void {
    const cache = queryClient.getMutationCache();
    for (const earlier of cache.findAll({ mutationKey })) {
      if (earlier.state.status !== 'pending') cache.remove(earlier);
    }
    const wanted = files.filter((file) => !isHidden(pathOf(file)));
    setLeftOut(files.length - wanted.length);
    const batches = toUploadBatches(wanted.map((file) => queued(file, pathOf(file))));
    for (const batch of batches) upload.mutate({ batch, labels, notation });
  }

  function choose({ currentTarget: input }: ChangeEvent<HTMLInputElement>): void {
    begin([...input.files!], (file) => file.webkitRelativePath);
    input.value = '';
  }

  async function drop(event: DragEvent): Promise<void> {
    event.preventDefault();
    setOver(false);
    if (whyNot.edit) return;
    begin(
      (await fromEvent(event.nativeEvent)) as File[],
      (file) => (file as File & { path: string }).path,
    );
  }

  function dragOver(event: DragEvent): void {
    event.preventDefault();
    setOver(!whyNot.edit);
  }

  return (
    <>
      <Paper
        className="drop-area"
        p="lg"
        data-active={isOver || undefined}
        onDragOver={dragOver}
        onDragLeave={() => setOver(false)}
        onDrop={(event) => void drop(event)}
      >
        <Stack align="center" gap={6} ta="center">
          <Upload size={22} />
          <Text fw={500}>Drop files or folders here</Text>
          <Note>
            {whyNot.edit ?? `Documents, spreadsheets, data files and text, up to ${largest} each`}
          </Note>
          <Group gap="xs" mt={6} justify="center">
            <GuardedButton
              label="Choose files"
              whyNot={whyNot.edit}
              onClick={() => fileInput.current!.click()}
            />
            <GuardedButton
              label="Choose a folder"
              variant="default"
              whyNot={whyNot.edit}
              onClick={() => folderInput.current!.click()}
            />
            <DialogButton
              label="Fetch a URL"
              submitLabel="Fetch"
              variant="default"
              whyNot={whyNot.edit}
              lead="The server stores the file, or the page's article, once."
              action={({ url }: { url: string }) =>
                api.uploadFile({ ...fieldsOf(containerId, labels, notation), url })
              }
            >
              <TextInput
                name="url"
                type="url"
                label="URL"
                required
                withAsterisk={false}
                data-autofocus
              />
            </DialogButton>
          </Group>
          {!whyNot.edit && <LabelFields value={labels} onChange={setLabels} />}
          {!whyNot.edit && <NotationFields value={notation} onChange={setNotation} />}
        </Stack>
        <input ref={fileInput} type="file" multiple hidden onChange={choose} />
        <input
          ref={folderInput}
          type="file"
          hidden
          onChange={choose}
          {...{ webkitdirectory: '' }}
        />
      </Paper>
      {leftOut > 0 && <Alert>Left out: {formatCount(leftOut, 'hidden file')}.</Alert>}
      <Uploads mutationKey={mutationKey} />
    </>
  );
}
