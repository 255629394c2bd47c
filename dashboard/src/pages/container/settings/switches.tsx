import { Switch } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type InputOf } from '../../../api/client';
import { useAction } from '../../../api/queries';
import { RefusalDialog } from '../../../components/actions';
import { Section } from '../../../components/page';
import { useContainer } from '../../../shell/container-context';
import { ManagedNotice } from '../../agents/managed-notice';

interface SettingSwitchProps {
  label: string;
  description: string;
  isOn: boolean;
  settingsFor: (isOn: boolean) => InputOf<'updateContainer'>;
  disabled?: boolean;
}

function SettingSwitch({ isOn, settingsFor, disabled, ...text }: SettingSwitchProps): ReactNode {
  const { containerId, whyNot } = useContainer();
  const change = useAction((chosen: boolean) =>
    api.updateContainer({ ...settingsFor(chosen), containerId }),
  );
  return (
    <>
      <Switch
        {...text}
        disabled={disabled || Boolean(whyNot.manage)}
        checked={change.isPending ? change.variables : isOn}
        onChange={(event) => change.mutate(event.currentTarget.checked)}
      />
      <RefusalDialog of={change} />
    </>
  );
}

export function PublicAccess(): ReactNode {
  const { container, whyNot } = useContainer();
  const isPublic = container.visibility === 'public';
  return (
    <Section title="Public access" whyNot={whyNot.manage}>
      <SettingSwitch
        label="Public"
        description="Anyone with an account on this server can read it, and run SQL if that tool is on. Your organization pays for their calls."
        isOn={isPublic}
        settingsFor={(isOn) => ({ visibility: isOn ? 'public' : 'private' })}
      />
      <SettingSwitch
        label="List in Explore"
        description="Only a public container can be listed."
        disabled={!isPublic}
        isOn={isPublic && container.isListed}
        settingsFor={(isListed) => ({ isListed })}
      />
    </Section>
  );
}

export function Results(): ReactNode {
  const { container, whyNot } = useContainer();
  return (
    <Section title="Results" whyNot={whyNot.manage}>
      <SettingSwitch
        label="Compact results over MCP"
        description="Short text in place of JSON, for fewer tokens. Reconnect MCP clients after switching it on. REST is not affected."
        isOn={container.format === 'compact'}
        settingsFor={(isOn) => ({ format: isOn ? 'compact' : 'json' })}
      />
    </Section>
  );
}

export function Analysis(): ReactNode {
  const {
    container: { analysis, agentId },
    whyNot,
  } = useContainer();
  return (
    <Section
      title="Analysis"
      lead="Each graph costs 1 credit for an entry. Switching one off keeps what it holds."
      whyNot={whyNot.manage}
    >
      <ManagedNotice />
      <SettingSwitch
        label="Entity graph"
        description="Finds the people, organizations, places and products that entries mention."
        disabled={agentId !== null}
        isOn={analysis.entityGraph}
        settingsFor={(entityGraph) => ({ analysis: { entityGraph } })}
      />
      <SettingSwitch
        label="Provenance graph"
        description="Links entries that confirm, extend, replace or contradict each other."
        disabled={agentId !== null}
        isOn={analysis.provenanceGraph}
        settingsFor={(provenanceGraph) => ({ analysis: { provenanceGraph } })}
      />
      <SettingSwitch
        label="Analyse automatically"
        description="Otherwise an editor starts each pass on the Graph page."
        isOn={analysis.cadence === 'automatic'}
        settingsFor={(isOn) => ({ analysis: { cadence: isOn ? 'automatic' : 'manual' } })}
      />
    </Section>
  );
}
