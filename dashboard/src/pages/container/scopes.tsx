import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../../api/client';
import { usePages } from '../../api/queries';
import { DialogButton, IN_ROW } from '../../components/actions';
import { DataTable, Paged } from '../../components/data-table';
import { Empty, Page, Panel } from '../../components/page';
import { useContainer } from '../../shell/container-context';
import { pollInterval } from './status';

export function ScopesPage(): ReactNode {
  const { containerId, whyNot } = useContainer();
  const pages = usePages(
    ['listScopes', containerId],
    async (cursor) => {
      const { scopes, nextCursor } = await api.listScopes({ containerId, cursor });
      return { items: scopes, next: nextCursor };
    },
    () => pollInterval(false),
  );
  return (
    <Page
      title="Scopes"
      lead="The users or projects that this container keeps apart. Each sees its own entries and the shared ones."
    >
      <Panel>
        <Paged pages={pages}>
          {(scopes) => (
            <DataTable
              rows={scopes}
              rowKey={({ scope }) => scope}
              columns={[
                { title: 'Scope', cell: ({ scope }) => scope },
                {
                  title: 'Entries',
                  isNumber: true,
                  cell: ({ entries }) => entries.toLocaleString(),
                },
                { title: 'Files', isNumber: true, cell: ({ files }) => files.toLocaleString() },
              ]}
              actions={({ scope }) => (
                <DialogButton
                  {...IN_ROW}
                  label="Erase"
                  title="Erase this scope?"
                  isDestructive
                  whyNot={whyNot.edit}
                  lead={`The entries, files, objects and events of “${scope}” are deleted for good. Its keys keep working, and exports keep what they hold.`}
                  action={() => api.eraseScope({ containerId, scope })}
                />
              )}
              empty={
                <Empty icon={Layers} title="No scopes yet">
                  A scope begins with the first write or upload that names it.
                </Empty>
              }
            />
          )}
        </Paged>
      </Panel>
    </Page>
  );
}
