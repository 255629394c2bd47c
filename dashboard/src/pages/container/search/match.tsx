import { Badge, Box, Group, SimpleGrid, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Match } from 'stowage/contract';
import { Facts } from '../../../components/stats';
import { TextLink } from '../../../components/text-link';
import { Time } from '../../../components/time';
import { asWords, formatCount } from '../../../format';
import { useContainer } from '../../../shell/container-context';
import { EntryLink, EntryPreview, placeOf } from '../entries/entry-parts';

type Hints = Match['_meta']['wire'];

const STEPS: Partial<Record<string, string>> = {
  fused: 'Words and meaning together',
  neighbours: 'Matching entries beside it',
  speaker: 'The question names its speaker or subject',
  answer: 'It reads like an answer',
  date: 'Its date is named',
  reranker: "The reranker's reading",
  languageModel: "The language model's grade",
  superseding: 'Its place among its versions',
  past: 'The question is about the past',
};

const percent = new Intl.NumberFormat('en', { style: 'percent' });
const signed = new Intl.NumberFormat('en', {
  signDisplay: 'exceptZero',
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
});

function Disclosure({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <details>
      <Text component="summary" size="xs" c="dimmed">
        {title}
      </Text>
      <Box mt={6} p="sm" bdrs="md" bg="var(--page-background)">
        {children}
      </Box>
    </details>
  );
}

function Ranking({ keywords, vectors, parts }: NonNullable<Hints['ranking']>): ReactNode {
  const steps = Object.entries(parts).map(([step, added]) => [
    STEPS[step] ?? asWords(step),
    signed.format(added),
  ]);
  return (
    <Disclosure title="Why it ranks here">
      <SimpleGrid cols={{ base: 1, sm: 2 }} style={{ alignItems: 'start' }}>
        <Facts
          items={{
            'By its words': `${percent.format(keywords)} of the best`,
            'By its meaning': `${percent.format(vectors)} of the best`,
          }}
        />
        <Facts items={Object.fromEntries(steps)} />
      </SimpleGrid>
    </Disclosure>
  );
}

function Duplicates({ duplicates, versions, firstSeenAt, instanceId }: Hints): ReactNode {
  return (
    <Disclosure title={`Seen ${formatCount(duplicates!, 'time')}`}>
      <Stack gap={4} fz="sm">
        {versions!.map(({ source, ingestedAt }, at) => (
          <div key={at}>
            <Time at={ingestedAt} /> · {source}
          </div>
        ))}
        {duplicates! > versions!.length && (
          <div>
            First seen <Time at={firstSeenAt!} />
          </div>
        )}
        <EntryLink id={instanceId!}>All copies</EntryLink>
      </Stack>
    </Disclosure>
  );
}

interface VersionsProps {
  title: string;
  entries: NonNullable<Hints['later']>;
  matchId: string;
}

function Versions({ title, entries, matchId }: VersionsProps): ReactNode {
  return (
    <Stack gap={4} p="sm" bdrs="md" fz="sm" bg="var(--page-background)">
      <Text size="xs" c="dimmed">
        {title}
      </Text>
      {entries.map(({ id, occurredAt, content }) => (
        <div key={id} style={{ overflowWrap: 'anywhere' }}>
          <Time at={occurredAt} /> ·{' '}
          {id === matchId ? 'This match' : <EntryLink id={id}>{content}</EntryLink>}
        </div>
      ))}
    </Stack>
  );
}

export function MatchRow({ match }: { match: Match }): ReactNode {
  const { path } = useContainer();
  const {
    provenance,
    _meta: { wire: hints },
  } = match;
  const entry = { ...match, tags: provenance.tags, createdAt: provenance.ingestedAt };
  const hasLinks = Object.keys(hints.navigate.relationshipTypes).length > 0;
  return (
    <Stack component="article" gap={6}>
      <Group justify="space-between" align="flex-start" wrap="nowrap">
        <EntryPreview entry={entry} place={placeOf(provenance)} />
        <Badge miw="max-content" title="Relevance">
          {match.score.toFixed(2)}
        </Badge>
      </Group>
      {(hasLinks || hints.supersededBy) && (
        <Group fz="xs" gap="sm">
          {hints.supersededBy && (
            <EntryLink id={hints.supersededBy} c="var(--mantine-color-error)">
              Superseded by a later entry
            </EntryLink>
          )}
          <TextLink to={`${path}/graph?entry=${match.id}`}>Show in the graph</TextLink>
        </Group>
      )}
      {hints.later && (
        <Versions title="Later on this subject" entries={hints.later} matchId={match.id} />
      )}
      {hints.history && <Versions title="History" entries={hints.history} matchId={match.id} />}
      {hints.duplicates && <Duplicates {...hints} />}
      {hints.ranking && <Ranking {...hints.ranking} />}
    </Stack>
  );
}
