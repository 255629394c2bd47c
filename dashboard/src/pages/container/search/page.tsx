import { Checkbox, NativeSelect, SimpleGrid, Text, TextInput } from '@mantine/core';
import { Search, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { InputOf } from '../../../api/client';
import { ONCE, useApi } from '../../../api/queries';
import { Loaded } from '../../../components/feedback';
import { listOf } from '../../../components/fields';
import { ParamForm } from '../../../components/filters';
import { Empty, Page, Panel } from '../../../components/page';
import { useContainer } from '../../../shell/container-context';
import { MatchRow } from './match';

const FILTERS = [
  { name: 'tags', label: 'With all these tags', placeholder: 'ops, safety' },
  { name: 'source', label: 'Source', placeholder: 'file:handbook.pdf' },
  { name: 'pathPrefix', label: 'Path starts with', placeholder: 'docs/' },
  { name: 'scope', label: 'As seen in this scope', placeholder: 'user-42' },
  { name: 'after', label: 'From (UTC)', type: 'date' },
  { name: 'before', label: 'Before (UTC)', type: 'date' },
  { name: 'asOf', label: 'As things stood at (UTC)', type: 'datetime-local' },
];

const OPERATORS = [
  { value: 'eq', label: 'is' },
  { value: 'neq', label: 'is not' },
  { value: 'contains', label: 'contains' },
  { value: 'gt', label: 'is above' },
  { value: 'gte', label: 'is at least' },
  { value: 'lt', label: 'is below' },
  { value: 'lte', label: 'is at most' },
  { value: 'in', label: 'is one of (a, b)' },
] as const;

function fieldFiltersOf(params: URLSearchParams): InputOf<'search'>['filters'] {
  const { field, value = '' } = Object.fromEntries(params);
  if (field === undefined) return undefined;
  const operator = OPERATORS.find((each) => each.value === params.get('operator'))?.value;
  return [{ field, operator, value: operator === 'in' ? (listOf(value) ?? []) : value }];
}

function FieldCondition({ params }: { params: URLSearchParams }): ReactNode {
  const { field = '', operator = 'eq', value = '' } = Object.fromEntries(params);
  return (
    <SimpleGrid cols={{ base: 1, xs: 3 }} spacing="xs" mt="xs">
      <TextInput name="field" label="Field" placeholder="project" defaultValue={field} />
      <NativeSelect name="operator" label="Condition" data={OPERATORS} defaultValue={operator} />
      <TextInput name="value" label="Value" defaultValue={value} />
    </SimpleGrid>
  );
}

function Results({ params }: { params: URLSearchParams }): ReactNode {
  const { containerId } = useContainer();
  const {
    query = '',
    tags,
    source,
    pathPrefix,
    scope,
    after,
    before,
    asOf,
  } = Object.fromEntries(params);
  const search = useApi(
    'search',
    {
      containerId,
      query,
      source,
      pathPrefix,
      scope,
      after,
      before,
      asOf,
      history: params.has('history'),
      tags: listOf(tags),
      filters: fieldFiltersOf(params),
      explain: true,
    },
    ONCE,
  );
  return (
    <Loaded query={search}>
      {({ matches }) =>
        matches.length === 0 ? (
          <Empty icon={SearchX} title="Nothing matches">
            Try other words, or fewer filters.
          </Empty>
        ) : (
          <div className="rows">
            {matches.map((match) => (
              <MatchRow key={match.id} match={match} />
            ))}
          </div>
        )
      }
    </Loaded>
  );
}

export function SearchPage(): ReactNode {
  const [params] = useSearchParams();
  return (
    <Page title="Search" lead="The same search that your agents use, by meaning and by keyword.">
      <Panel>
        <ParamForm name="query" label="Ask a question" submitLabel="Search">
          <details
            open={
              params.has('history') ||
              params.has('field') ||
              FILTERS.some(({ name }) => params.has(name))
            }
          >
            <Text component="summary" size="sm" c="dimmed" mt="xs">
              Filters
            </Text>
            <SimpleGrid cols={{ base: 1, xs: 2, md: 3 }} spacing="xs" mt="xs">
              {FILTERS.map((filter) => (
                <TextInput
                  key={filter.name}
                  {...filter}
                  defaultValue={params.get(filter.name) ?? ''}
                />
              ))}
            </SimpleGrid>
            <FieldCondition params={params} />
            <Checkbox
              name="history"
              label="Show each match's history"
              defaultChecked={params.has('history')}
              mt="sm"
            />
          </details>
        </ParamForm>
      </Panel>
      <Panel>
        {params.has('query') || params.has('field') ? (
          <Results params={params} />
        ) : (
          <Empty icon={Search} title="Ask in plain words">
            Each match shows where it came from, and why it ranks where it does.
          </Empty>
        )}
      </Panel>
    </Page>
  );
}
