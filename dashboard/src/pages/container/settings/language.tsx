import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import { api, type InputOf } from '../../../api/client';
import { useAction } from '../../../api/queries';
import { RefusalDialog } from '../../../components/actions';
import { Section } from '../../../components/page';
import { useContainer } from '../../../shell/container-context';

type Setting = InputOf<'updateContainer'>['language'];

const CHOICES = [
  { value: 'auto', label: 'Automatic' },
  { value: 'english', label: 'English' },
  { value: 'multilingual', label: 'Multilingual' },
];

export function Language(): ReactNode {
  const { container, containerId, whyNot } = useContainer();
  const change = useAction((language: Setting) => api.updateContainer({ language, containerId }));
  const now = container.isMultilingual ? 'multilingual' : 'English';
  return (
    <Section title="Language" whyNot={whyNot.administer}>
      <NativeSelect
        label="Search models"
        description={`Now ${now}. Automatic moves to multilingual models once a tenth of the text is not English. A move embeds everything again, while search keeps working.`}
        data={CHOICES}
        disabled={Boolean(whyNot.administer)}
        value={change.isPending ? change.variables : container.language}
        onChange={(event) => change.mutate(event.currentTarget.value as Setting)}
      />
      <RefusalDialog of={change} />
    </Section>
  );
}
