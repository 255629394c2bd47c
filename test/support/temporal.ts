import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';

/** A client of the embedded Temporal, as an operator would connect one. */
export function temporalOf(stowage) {
  return new Client({
    connection: Connection.lazy({
      address: stowage.env.TEMPORAL_ADDRESS ?? stowage.started.temporalAddress,
    }),
  });
}

export function temporalPid(stowage) {
  return Number(readFileSync(join(stowage.data, 'temporal', 'server.pid'), 'utf8'));
}

/** A killed process that nobody has reaped yet still has its pid, but no longer its port. */
export function isListening(address) {
  const [host, port] = address.split(':');
  const socket = connect(port, host);
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** A history as text. Payloads are bytes, and may hide some. */
export function readable(value) {
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  return typeof value === 'object' && value !== null
    ? Object.values(value).map(readable).join(' ')
    : `${value}`;
}

/** The first value of a list of payloads. */
export function decode(list) {
  return list?.payloads?.[0] && defaultPayloadConverter.fromPayload(list.payloads[0]);
}

export function readFailure(failure) {
  if (!failure) return undefined;
  const { type: code, details } = failure.applicationFailureInfo;
  return { code, message: failure.message, details: decode(details) };
}

/** The regular activities of a history in order, and how the workflow ended. */
export function readHistory({ events }) {
  const attributes = (name) => events.map((event) => event[name]).filter(Boolean);
  const steps = events
    .filter((event) => event.activityTaskScheduledEventAttributes)
    .map(({ eventId, activityTaskScheduledEventAttributes: { activityType } }) => {
      const find = (name) => attributes(name).find((it) => it.scheduledEventId.eq(eventId));
      const started = find('activityTaskStartedEventAttributes');
      return {
        name: activityType.name,
        attempt: started?.attempt,
        lastFailure: readFailure(started?.lastFailure),
        failure: readFailure(find('activityTaskFailedEventAttributes')?.failure),
        result: decode(find('activityTaskCompletedEventAttributes')?.result),
      };
    });
  return {
    steps,
    failure: readFailure(attributes('workflowExecutionFailedEventAttributes')[0]?.failure),
    result: decode(attributes('workflowExecutionCompletedEventAttributes')[0]?.result),
  };
}
