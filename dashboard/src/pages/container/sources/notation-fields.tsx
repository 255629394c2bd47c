import { Group, NativeSelect, NumberInput } from '@mantine/core';
import type { ReactNode } from 'react';
import type { InputOf } from '../../../api/client';

/** How tables are read where the file does not show it. */
export type Notation = Pick<
  InputOf<'uploadFile'>,
  'headerRow' | 'separator' | 'decimalMark' | 'dateOrder'
>;

const FIELDS = [
  [
    'separator',
    'Separator in CSV',
    {
      comma: 'Comma',
      semicolon: 'Semicolon',
      tab: 'Tab',
      pipe: 'Pipe',
      space: 'Space',
      none: 'None: one column',
    },
  ],
  ['decimalMark', 'Decimal mark in tables', { point: 'Point: 1,234.5', comma: 'Comma: 1.234,5' }],
  [
    'dateOrder',
    'Date order in tables',
    { 'day-first': 'Day first: 31/12', 'month-first': 'Month first: 12/31' },
  ],
] as const;

export function NotationFields({
  value,
  onChange,
}: {
  value: Notation;
  onChange: (value: Notation) => void;
}): ReactNode {
  return (
    <Group gap="xs" mt={6} justify="center" ta="left">
      <NumberInput
        label="Header row (0 for none)"
        size="xs"
        w={150}
        placeholder="As the file shows"
        hideControls
        allowDecimal={false}
        allowNegative={false}
        value={value.headerRow ?? ''}
        onChange={(row) => onChange({ ...value, headerRow: row === '' ? undefined : Number(row) })}
      />
      {FIELDS.map(([name, label, choices]) => (
        <NativeSelect
          key={name}
          label={label}
          size="xs"
          value={value[name] ?? ''}
          data={Object.entries({ '': 'As the file shows', ...choices }).map(([choice, text]) => ({
            value: choice,
            label: text,
          }))}
          onChange={({ currentTarget }) =>
            onChange({ ...value, [name]: currentTarget.value || undefined })
          }
        />
      ))}
    </Group>
  );
}
