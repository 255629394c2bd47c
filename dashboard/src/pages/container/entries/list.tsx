import { Textarea, TextInput } from '@mantine/core';
import { NotebookText, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../../api/client';
import { uniqueById, usePages } from '../../../api/queries';
import { DialogButton, type Fields } from '../../../components/actions';
import { Paged } from '../../../components/data-table';
import { listOf } from '../../../components/fields';
import { ParamForm, useParam } from '../../../components/filters';
import { Empty, Page, Panel } from '../../../components/page';
import { useContainer } from '../../../shell/container-context';
import { EntryPreview } from './entry-parts';

const PAGE_SIZE = 25;

function WriteButton(): ReactNode {
  const { containerId, whyNot } = useContainer();
  const [shownScope] = useParam('scope');
  const write = ({ content = '', tags, scope }: Fields): Promise<unknown> =>
    api.write({
      containerId,
      content,
      tags: listOf(tags),
      scope: scope || undefined,
      source: 'dashboard',
    });
  return (
    <DialogButton
      label="New entry"
      submitLabel="Save entry"
      leftSection={<Plus size={16} />}
      whyNot={whyNot.edit}
      action={write}
    >
      <Textarea
        label="Content"
        name="content"
        rows={7}
        required
        withAsterisk={false}
        data-autofocus
      />
      <TextInput label="Tags" name="tags" placeholder="Optional, with commas between them" />
      <TextInput
        label="Scope"
        name="scope"
        placeholder="Optional. Without one, it is shared"
        defaultValue={shownScope}
      />
    </DialogButton>
  );
}

export function EntriesPage(): ReactNode {
  const { containerId } = useContainer();
  const [tag] = useParam('tag');
  const [scope] = useParam('scope');
  const pages = usePages(['explore', containerId, 'entries', tag, scope], async (cursor) => {
    const offset = Number(cursor ?? 0);
    const { entries = [], hasMore } = await api.explore({
      containerId,
      group: 'entries',
      tag: tag || undefined,
      scope: scope || undefined,
      offset,
      limit: PAGE_SIZE,
    });
    const isLast = entries.length < PAGE_SIZE && !hasMore;
    return { items: entries, next: isLast ? null : `${offset + entries.length}` };
  });
  return (
    <Page
      title="Entries"
      lead="What people and agents wrote, newest first. The contents of files are under Sources."
      actions={<WriteButton />}
    >
      <Panel>
        <ParamForm name="tag" label="Exact tag" submitLabel="Filter">
          <TextInput
            name="scope"
            aria-label="As seen in this scope"
            placeholder="As seen in this scope"
            defaultValue={scope}
            mt="xs"
          />
        </ParamForm>
        <Paged pages={pages}>
          {(entries) =>
            entries.length === 0 ? (
              <Empty
                icon={NotebookText}
                title={
                  tag
                    ? 'No entry has this tag'
                    : scope
                      ? 'This scope sees no entry'
                      : 'No entries yet'
                }
              >
                Write one here, or connect an agent and let it take notes.
              </Empty>
            ) : (
              <div className="rows">
                {uniqueById(entries).map((entry) => (
                  <EntryPreview key={entry.id} entry={entry} />
                ))}
              </div>
            )
          }
        </Paged>
      </Panel>
    </Page>
  );
}
