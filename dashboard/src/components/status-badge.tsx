import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';
import { asWords } from '../format';

const COLORS: Partial<Record<string, string>> = {
  active: 'teal',
  added: 'teal',
  complete: 'teal',
  completed: 'teal',
  delivered: 'teal',
  working: 'teal',
  processing: 'blue',
  changed: 'blue',
  renamed: 'blue',
  public: 'blue',
  running: 'blue',
  paused: 'yellow',
  failing: 'red',
  held: 'yellow',
  blocked: 'red',
  down: 'red',
  failed: 'red',
};

export const statusColor = (status: string): string => COLORS[status] ?? 'gray';

export function StatusBadge({ status }: { status: string }): ReactNode {
  return (
    <Badge variant="dot" color={statusColor(status)} miw="max-content">
      {asWords(status)}
    </Badge>
  );
}
