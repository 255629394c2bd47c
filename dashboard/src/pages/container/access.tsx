import type { ReactNode } from 'react';
import { KeyTable, NewKeyButton } from '../../components/keys';
import { Page, Panel } from '../../components/page';
import { useContainer } from '../../shell/container-context';

export function AccessPage(): ReactNode {
  const { container, containerId, whyNot } = useContainer();
  const whose = whyNot.share ? 'You see only your own.' : "You see everyone's.";
  return (
    <Page
      title="Access"
      lead={`API keys that reach only this container, and never do more than their owner may. ${whose}`}
      actions={<NewKeyButton reach={{ containerId }} highest={container.access.permission} />}
    >
      <Panel>
        <KeyTable reach={{ containerId }} />
      </Panel>
    </Page>
  );
}
