import { z } from 'zod';
import { defineEndpoints } from '../endpoint.js';
import { isoTimestamp } from '../fields.js';
import { API, CONTAINER, ORGANIZATION } from '../paths.js';
import { level, name, time, toolList } from './fields.js';
import { scopeName } from '../scope.js';

export const newKey = z
  .object({
    name: name.describe('REST writes get the source webhook:<name>.'),
    level: level.optional().describe('At most your own. Default: editor, or viewer for a viewer.'),
    tools: toolList,
    scope: scopeName.optional().describe('Binds it to this scope. Such a key manages nothing.'),
    expiresAt: isoTimestamp.refine((at) => at > Date.now(), 'must be in the future').nullish(),
  })
  .meta({ id: 'NewApiKey' });

export const apiKey = z
  .object({
    id: z.string(),
    name: z.string(),
    prefix: z.string(),
    userId: z.string(),
    containerId: z.string().nullable(),
    madeBy: z
      .string()
      .nullable()
      .describe('The key that created it. Revoking that one revokes this one.'),
    level,
    tools: z.array(z.string()).nullable(),
    scope: z.string().nullable(),
    createdAt: time,
    expiresAt: time.nullable(),
    lastUsedAt: time.nullable(),
    revokedAt: time.nullable(),
  })
  .meta({ id: 'ApiKey' });

export const issuedKey = apiKey
  .extend({ secret: z.string().describe('Shown only here.') })
  .meta({ id: 'IssuedApiKey' });

export const liveKey = apiKey
  .extend({
    organizationName: z.string(),
    containerName: z.string().nullable().describe('Null for an account key.'),
  })
  .meta({ id: 'LiveApiKey' });

export type KeyRequest = z.output<typeof newKey>;
export type ApiKey = z.input<typeof apiKey>;
export type LiveKey = z.input<typeof liveKey>;

export const KEY_ENDPOINTS = defineEndpoints(
  {
    listContainerKeys: {
      method: 'get',
      path: `${CONTAINER}/keys`,
      summary: "Your container keys or, for an admin, everyone's",
      output: z.array(apiKey),
    },
    createContainerKey: {
      method: 'post',
      path: `${CONTAINER}/keys`,
      summary: 'Create a container key',
      input: newKey,
      output: issuedKey,
      status: 201,
    },
    revokeContainerKey: {
      method: 'delete',
      path: `${CONTAINER}/keys/:keyId`,
      summary: 'Revoke a container key and the keys that it created, from the next request on',
      output: apiKey,
    },
    listAccountKeys: {
      method: 'get',
      path: `${ORGANIZATION}/keys`,
      summary: "Your account keys or, for an admin, everyone's",
      output: z.array(apiKey),
    },
    createAccountKey: {
      method: 'post',
      path: `${ORGANIZATION}/keys`,
      summary: 'Create an account key',
      input: newKey,
      output: issuedKey,
      status: 201,
    },
    revokeAccountKey: {
      method: 'delete',
      path: `${ORGANIZATION}/keys/:keyId`,
      summary: 'Revoke an account key and the keys that it created, from the next request on',
      output: apiKey,
    },
    listLiveKeys: {
      method: 'get',
      path: `${API}/me/keys`,
      summary: 'Your container and account keys that are neither revoked nor expired',
      output: z.array(liveKey),
    },
  },
  { tag: 'Keys' },
);
